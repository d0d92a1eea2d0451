-- The same tables as in ../sqlite. Every integer is a BIGINT, so that one query decodes on both.

CREATE TABLE accounts (
    id UUID PRIMARY KEY,
    name TEXT COLLATE "C" NOT NULL UNIQUE,
    role TEXT NOT NULL CHECK (role IN ('member', 'curator', 'admin'))
);

-- The command line and the tokenless mode act as this account.
INSERT INTO accounts (id, name, role) VALUES ('00000000-0000-7000-8000-000000000001', 'local', 'admin');

CREATE TABLE games (
    id UUID PRIMARY KEY,
    slug TEXT COLLATE "C" NOT NULL UNIQUE,
    name TEXT NOT NULL,
    about TEXT,
    revision BIGINT NOT NULL,
    -- The built-in rulebook as last installed: what tells a local edit from an outdated record.
    builtin_source TEXT
);

CREATE TABLE birth_settings (
    game_id UUID PRIMARY KEY REFERENCES games (id),
    min_level BIGINT NOT NULL CHECK (min_level >= 1),
    max_level BIGINT NOT NULL CHECK (max_level >= min_level),
    max_plus BIGINT NOT NULL CHECK (max_plus >= 0),
    levels_per_plus BIGINT NOT NULL CHECK (levels_per_plus >= 0),
    max_skills BIGINT NOT NULL CHECK (max_skills >= 0),
    consumes_parents BOOLEAN NOT NULL,
    stat_max BIGINT NOT NULL CHECK (stat_max >= 1),
    stat_divisor BIGINT NOT NULL CHECK (stat_divisor >= 1),
    capped_percent BIGINT NOT NULL,
    even_plus_percent BIGINT NOT NULL,
    even_plus_from BIGINT NOT NULL,
    link_percent BIGINT NOT NULL
);

CREATE TABLE plus_bonuses (
    game_id UUID NOT NULL REFERENCES games (id),
    level_sum BIGINT NOT NULL CHECK (level_sum >= 0),
    bonus BIGINT NOT NULL CHECK (bonus >= 0),
    PRIMARY KEY (game_id, level_sum)
);

-- A game's records are retired, never deleted, because a birth locks only its stable.
-- `key` is a record's identity: its folded name, or a rule's sides, gate and link.

CREATE TABLE editions (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (game_id, key)
);

CREATE TABLE habitats (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (game_id, key)
);

CREATE TABLE families (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    alias TEXT,
    UNIQUE (game_id, key)
);

CREATE TABLE skills (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    level BIGINT NOT NULL CHECK (level >= 1),
    stat_hp BIGINT CHECK (stat_hp >= 0),
    stat_mp BIGINT CHECK (stat_mp >= 0),
    stat_atk BIGINT CHECK (stat_atk >= 0),
    stat_def BIGINT CHECK (stat_def >= 0),
    stat_agl BIGINT CHECK (stat_agl >= 0),
    stat_int BIGINT CHECK (stat_int >= 0),
    upgrades_id UUID REFERENCES skills (id) DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (game_id, key)
);

CREATE TABLE skill_ingredients (
    skill_id UUID NOT NULL REFERENCES skills (id),
    position BIGINT NOT NULL,
    ingredient_id UUID NOT NULL REFERENCES skills (id),
    PRIMARY KEY (skill_id, position)
);

CREATE TABLE species (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    family_id UUID NOT NULL REFERENCES families (id),
    female_percent BIGINT NOT NULL CHECK (female_percent BETWEEN 0 AND 100),
    max_level BIGINT NOT NULL CHECK (max_level >= 1),
    UNIQUE (game_id, key)
);

CREATE TABLE species_skills (
    species_id UUID NOT NULL REFERENCES species (id),
    position BIGINT NOT NULL,
    skill_id UUID NOT NULL REFERENCES skills (id),
    PRIMARY KEY (species_id, position)
);

CREATE TABLE sightings (
    species_id UUID NOT NULL REFERENCES species (id),
    position BIGINT NOT NULL,
    habitat_id UUID NOT NULL REFERENCES habitats (id),
    edition_id UUID REFERENCES editions (id),
    PRIMARY KEY (species_id, position)
);

CREATE TABLE rules (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    base_species_id UUID REFERENCES species (id),
    base_family_id UUID REFERENCES families (id),
    mate_species_id UUID REFERENCES species (id),
    mate_family_id UUID REFERENCES families (id),
    min_plus BIGINT NOT NULL CHECK (min_plus >= 0),
    link BOOLEAN NOT NULL,
    offspring_id UUID NOT NULL REFERENCES species (id),
    CHECK ((base_species_id IS NULL) <> (base_family_id IS NULL)),
    CHECK ((mate_species_id IS NULL) <> (mate_family_id IS NULL)),
    UNIQUE (game_id, key)
);

CREATE TABLE stables (
    id UUID PRIMARY KEY,
    account_id UUID NOT NULL REFERENCES accounts (id),
    game_id UUID NOT NULL REFERENCES games (id),
    key TEXT COLLATE "C" NOT NULL,
    name TEXT NOT NULL,
    edition_id UUID REFERENCES editions (id),
    -- Otherwise only those in stable_habitats are open.
    all_habitats BOOLEAN NOT NULL,
    last_generated_tag BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL,
    UNIQUE (account_id, key)
);

CREATE TABLE stable_habitats (
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    habitat_id UUID NOT NULL REFERENCES habitats (id),
    PRIMARY KEY (stable_id, habitat_id)
);

-- References between animals and births include the stable, which keeps each pedigree closed.

CREATE TABLE animals (
    id UUID PRIMARY KEY,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    tag TEXT COLLATE "C" NOT NULL,
    name TEXT,
    species_id UUID NOT NULL REFERENCES species (id),
    sex TEXT NOT NULL CHECK (sex IN ('male', 'female', 'neuter', 'unknown')),
    status TEXT NOT NULL CHECK (status IN ('active', 'consumed', 'dead')),
    level BIGINT NOT NULL CHECK (level >= 1),
    plus BIGINT NOT NULL CHECK (plus >= 0),
    stat_hp BIGINT CHECK (stat_hp >= 0),
    stat_mp BIGINT CHECK (stat_mp >= 0),
    stat_atk BIGINT CHECK (stat_atk >= 0),
    stat_def BIGINT CHECK (stat_def >= 0),
    stat_agl BIGINT CHECK (stat_agl >= 0),
    stat_int BIGINT CHECK (stat_int >= 0),
    sire_id UUID CHECK (sire_id <> id),
    dam_id UUID CHECK (dam_id <> id),
    birth_id UUID,
    revision BIGINT NOT NULL,
    UNIQUE (stable_id, id),
    UNIQUE (stable_id, tag),
    FOREIGN KEY (stable_id, sire_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (stable_id, dam_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED
);

CREATE INDEX animals_by_sire ON animals (sire_id, stable_id);
CREATE INDEX animals_by_dam ON animals (dam_id, stable_id);
CREATE INDEX animals_by_birth ON animals (birth_id, stable_id) WHERE birth_id IS NOT NULL;

CREATE TABLE animal_skills (
    animal_id UUID NOT NULL REFERENCES animals (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    skill_id UUID NOT NULL REFERENCES skills (id),
    -- Otherwise it is inherited, and may be learned.
    known BOOLEAN NOT NULL,
    PRIMARY KEY (animal_id, position)
);

CREATE TABLE births (
    id UUID PRIMARY KEY,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    base_id UUID NOT NULL,
    mate_id UUID CHECK (mate_id <> base_id),
    rule_id UUID REFERENCES rules (id),
    seed BIGINT,
    link BOOLEAN NOT NULL,
    -- Milliseconds since 1970.
    recorded_at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    UNIQUE (stable_id, id),
    FOREIGN KEY (stable_id, base_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (stable_id, mate_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED
);

CREATE INDEX births_by_base ON births (base_id, stable_id);
CREATE INDEX births_by_mate ON births (mate_id, stable_id);

ALTER TABLE animals
    ADD FOREIGN KEY (stable_id, birth_id) REFERENCES births (stable_id, id) DEFERRABLE INITIALLY DEFERRED;

CREATE TABLE saved_plans (
    id UUID PRIMARY KEY,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- Both JSON.
    query TEXT NOT NULL,
    plan TEXT NOT NULL,
    -- Births of a later revision count toward the plan.
    revision BIGINT NOT NULL,
    UNIQUE (stable_id, id)
);

-- What was removed from a stable, or the stable itself. They outlive it, so nothing is referenced.
CREATE TABLE tombstones (
    stable_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    id UUID NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (stable_id, revision, id)
);

CREATE TABLE idempotency_keys (
    account_id UUID NOT NULL REFERENCES accounts (id),
    key TEXT COLLATE "C" NOT NULL,
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    -- A hash of the request, and the ids of what it made, as JSON.
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (account_id, key)
);

CREATE INDEX idempotency_keys_by_stable ON idempotency_keys (stable_id);
