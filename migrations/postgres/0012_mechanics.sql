-- How a game breeds, as JSON. NULL is the preset that `kind` names.
ALTER TABLE games ADD COLUMN mechanics TEXT;

-- `power` is JSON, and NULL unless children come from the mean of their parents' powers.
ALTER TABLE species ADD COLUMN rank_name TEXT;
ALTER TABLE species ADD COLUMN power TEXT;
ALTER TABLE species ADD COLUMN about TEXT;

-- How often an egg gains the skill at random.
ALTER TABLE skills ADD COLUMN weight BIGINT NOT NULL DEFAULT 0 CHECK (weight >= 0);
ALTER TABLE skills ADD COLUMN about TEXT;

-- What a rule says beyond its sides, gate and link, as JSON. NULL if nothing.
ALTER TABLE rules ADD COLUMN terms TEXT;

-- A side with a partner stands for a child of its species and that partner, and not for the species itself.
ALTER TABLE rules ADD COLUMN base_partner_id UUID REFERENCES species (id);
ALTER TABLE rules ADD COLUMN mate_partner_id UUID REFERENCES species (id);
