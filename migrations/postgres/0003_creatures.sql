-- The same changes as in ../sqlite.

-- The raws that a game was read from, so that more can be laid over them.
CREATE TABLE raw_files (
    game_id UUID NOT NULL REFERENCES games (id),
    position BIGINT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
);

-- Castes share bodies, so a body's id derives from its game and its parts, which are JSON.
CREATE TABLE bodies (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    parts TEXT NOT NULL
);

CREATE TABLE castes (
    species_id UUID NOT NULL REFERENCES species (id),
    position BIGINT NOT NULL,
    body_id UUID NOT NULL REFERENCES bodies (id),
    -- JSON, with the keys that a caste has in a rulebook, but for its body and its rules.
    facts TEXT NOT NULL,
    PRIMARY KEY (species_id, position)
);

CREATE INDEX castes_by_body ON castes (body_id);

CREATE TABLE offspring_rules (
    species_id UUID NOT NULL REFERENCES species (id),
    position BIGINT NOT NULL,
    -- The position of the mother's caste.
    caste BIGINT NOT NULL,
    -- None is an asexual birth.
    mate_id UUID REFERENCES species (id),
    any_sex BOOLEAN NOT NULL,
    -- None is a mating that gives nothing.
    child_id UUID REFERENCES species (id),
    min_litter BIGINT NOT NULL CHECK (min_litter >= 0),
    max_litter BIGINT NOT NULL CHECK (max_litter >= min_litter),
    gestation BIGINT NOT NULL CHECK (gestation >= 0),
    weight BIGINT NOT NULL CHECK (weight >= 1),
    PRIMARY KEY (species_id, position)
);

ALTER TABLE stables ADD COLUMN day BIGINT NOT NULL DEFAULT 0 CHECK (day >= 0);
ALTER TABLE stables ADD COLUMN population_limit BIGINT NOT NULL DEFAULT 1000 CHECK (population_limit >= 0);

-- By name, and only where its species has several of its sex.
ALTER TABLE animals ADD COLUMN caste TEXT;
-- JSON: its age, personality, enclosure and so on.
ALTER TABLE animals ADD COLUMN life TEXT;

ALTER TABLE births ADD COLUMN carrier_id UUID;
ALTER TABLE births ADD COLUMN host_id UUID;
ALTER TABLE births ADD COLUMN day BIGINT;

-- Broods and events are a log, and may name animals and births that have been removed since.

CREATE TABLE broods (
    id UUID PRIMARY KEY,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    under_way BOOLEAN NOT NULL,
    mother_id UUID NOT NULL,
    mate_id UUID,
    carrier_id UUID NOT NULL,
    host_id UUID,
    species_id UUID,
    size BIGINT NOT NULL CHECK (size >= 0),
    start_day BIGINT NOT NULL,
    laying_day BIGINT,
    due_day BIGINT NOT NULL,
    birth_id UUID,
    revision BIGINT NOT NULL,
    UNIQUE (stable_id, id)
);

CREATE INDEX broods_under_way ON broods (stable_id, under_way, id);

CREATE TABLE events (
    id UUID NOT NULL,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    day BIGINT NOT NULL,
    kind TEXT NOT NULL,
    animal_id UUID NOT NULL,
    other_id UUID,
    brood_id UUID,
    count BIGINT,
    thought TEXT,
    activity TEXT,
    witnessed BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (stable_id, day, id)
);

CREATE INDEX events_by_animal ON events (animal_id, stable_id, day, id);
