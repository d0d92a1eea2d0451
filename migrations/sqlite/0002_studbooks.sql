-- The same changes as in ../postgres, in SQLite's types.

ALTER TABLE games ADD COLUMN kind TEXT NOT NULL DEFAULT 'synthesis' CHECK (kind IN ('synthesis', 'natural'));
-- Whether its stables may have species of their own.
ALTER TABLE games ADD COLUMN own_species INTEGER NOT NULL DEFAULT FALSE;

-- Set for a species that belongs to one stable alone. Its key ends in that stable's id.
ALTER TABLE species ADD COLUMN stable_id BLOB REFERENCES stables (id);
CREATE INDEX species_by_stable ON species (stable_id) WHERE stable_id IS NOT NULL;
-- They are only ever added, so their number tells whether a cached list is current.
ALTER TABLE stables ADD COLUMN own_species_count INTEGER NOT NULL DEFAULT 0;

-- As yyyymmdd, with zeros for what is unknown. No date is -1 and not NULL, which the databases sort differently.
ALTER TABLE animals ADD COLUMN born INTEGER NOT NULL DEFAULT -1 CHECK (born >= -1);
ALTER TABLE animals ADD COLUMN name_key TEXT NOT NULL DEFAULT '';
-- Follows from the pedigree, so a change of it alone does not raise the animal's revision.
ALTER TABLE animals ADD COLUMN inbreeding REAL NOT NULL DEFAULT 0;
-- A JSON list of names and values.
ALTER TABLE animals ADD COLUMN attributes TEXT;
-- For a copy: the id of the first original, which may be gone, and where the copy was taken from.
ALTER TABLE animals ADD COLUMN origin_id BLOB;
ALTER TABLE animals ADD COLUMN origin_note TEXT;

CREATE INDEX animals_by_status ON animals (stable_id, status, id);
CREATE INDEX animals_by_born ON animals (stable_id, born, id);
CREATE INDEX animals_by_name ON animals (stable_id, name_key, id);
CREATE INDEX animals_by_inbreeding ON animals (stable_id, inbreeding, id);
CREATE INDEX animals_by_revision ON animals (stable_id, revision, id);
CREATE INDEX animals_by_origin ON animals (origin_id, stable_id) WHERE origin_id IS NOT NULL;

-- SQL cannot work out name_key and inbreeding. broodbook does so for these stables when it opens the database.
CREATE TABLE stables_to_upgrade (
    stable_id BLOB PRIMARY KEY REFERENCES stables (id) ON DELETE CASCADE
) STRICT;

INSERT INTO stables_to_upgrade SELECT id FROM stables;
