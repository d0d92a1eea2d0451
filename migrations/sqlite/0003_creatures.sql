-- The same changes as in ../postgres, in SQLite's types.

-- The raws that a game was read from, so that more can be laid over them.
CREATE TABLE raw_files (
    game_id BLOB NOT NULL REFERENCES games (id),
    position INTEGER NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
) STRICT;

-- Castes share bodies, so a body's id derives from its game and its parts, which are JSON.
CREATE TABLE bodies (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    parts TEXT NOT NULL
) STRICT;

CREATE TABLE castes (
    species_id BLOB NOT NULL REFERENCES species (id),
    position INTEGER NOT NULL,
    body_id BLOB NOT NULL REFERENCES bodies (id),
    -- JSON, with the keys that a caste has in a rulebook, but for its body and its rules.
    facts TEXT NOT NULL,
    PRIMARY KEY (species_id, position)
) STRICT;

CREATE INDEX castes_by_body ON castes (body_id);

CREATE TABLE offspring_rules (
    species_id BLOB NOT NULL REFERENCES species (id),
    position INTEGER NOT NULL,
    -- The position of the mother's caste.
    caste INTEGER NOT NULL,
    -- None is an asexual birth.
    mate_id BLOB REFERENCES species (id),
    any_sex INTEGER NOT NULL,
    -- None is a mating that gives nothing.
    child_id BLOB REFERENCES species (id),
    min_litter INTEGER NOT NULL CHECK (min_litter >= 0),
    max_litter INTEGER NOT NULL CHECK (max_litter >= min_litter),
    gestation INTEGER NOT NULL CHECK (gestation >= 0),
    weight INTEGER NOT NULL CHECK (weight >= 1),
    PRIMARY KEY (species_id, position)
) STRICT;

ALTER TABLE stables ADD COLUMN day INTEGER NOT NULL DEFAULT 0 CHECK (day >= 0);
ALTER TABLE stables ADD COLUMN population_limit INTEGER NOT NULL DEFAULT 1000 CHECK (population_limit >= 0);

-- By name, and only where its species has several of its sex.
ALTER TABLE animals ADD COLUMN caste TEXT;
-- JSON: its age, personality, enclosure and so on.
ALTER TABLE animals ADD COLUMN life TEXT;

ALTER TABLE births ADD COLUMN carrier_id BLOB;
ALTER TABLE births ADD COLUMN host_id BLOB;
ALTER TABLE births ADD COLUMN day INTEGER;

-- Broods and events are a log, and may name animals and births that have been removed since.

CREATE TABLE broods (
    id BLOB PRIMARY KEY,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    under_way INTEGER NOT NULL,
    mother_id BLOB NOT NULL,
    mate_id BLOB,
    carrier_id BLOB NOT NULL,
    host_id BLOB,
    species_id BLOB,
    size INTEGER NOT NULL CHECK (size >= 0),
    start_day INTEGER NOT NULL,
    laying_day INTEGER,
    due_day INTEGER NOT NULL,
    birth_id BLOB,
    revision INTEGER NOT NULL,
    UNIQUE (stable_id, id)
) STRICT;

CREATE INDEX broods_under_way ON broods (stable_id, under_way, id);

CREATE TABLE events (
    id BLOB NOT NULL,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    day INTEGER NOT NULL,
    kind TEXT NOT NULL,
    animal_id BLOB NOT NULL,
    other_id BLOB,
    brood_id BLOB,
    count INTEGER,
    thought TEXT,
    activity TEXT,
    witnessed INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (stable_id, day, id)
) STRICT;

CREATE INDEX events_by_animal ON events (animal_id, stable_id, day, id);
