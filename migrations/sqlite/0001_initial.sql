-- The same tables as in ../postgres, in SQLite's types.

CREATE TABLE accounts (
    id BLOB PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL CHECK (role IN ('member', 'curator', 'admin'))
) STRICT;

-- The command line and the tokenless mode act as this account.
INSERT INTO accounts (id, name, role) VALUES (x'00000000000070008000000000000001', 'local', 'admin');

CREATE TABLE games (
    id BLOB PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    about TEXT,
    revision INTEGER NOT NULL,
    -- The built-in rulebook as last installed: what tells a local edit from an outdated record.
    builtin_source TEXT
) STRICT;

CREATE TABLE birth_settings (
    game_id BLOB PRIMARY KEY REFERENCES games (id),
    min_level INTEGER NOT NULL CHECK (min_level >= 1),
    max_level INTEGER NOT NULL CHECK (max_level >= min_level),
    max_plus INTEGER NOT NULL CHECK (max_plus >= 0),
    levels_per_plus INTEGER NOT NULL CHECK (levels_per_plus >= 0),
    max_skills INTEGER NOT NULL CHECK (max_skills >= 0),
    consumes_parents INTEGER NOT NULL,
    stat_max INTEGER NOT NULL CHECK (stat_max >= 1),
    stat_divisor INTEGER NOT NULL CHECK (stat_divisor >= 1),
    capped_percent INTEGER NOT NULL,
    even_plus_percent INTEGER NOT NULL,
    even_plus_from INTEGER NOT NULL,
    link_percent INTEGER NOT NULL
) STRICT;

CREATE TABLE plus_bonuses (
    game_id BLOB NOT NULL REFERENCES games (id),
    level_sum INTEGER NOT NULL CHECK (level_sum >= 0),
    bonus INTEGER NOT NULL CHECK (bonus >= 0),
    PRIMARY KEY (game_id, level_sum)
) STRICT;

-- A game's records are retired, never deleted, because a birth locks only its stable.
-- `key` is a record's identity: its folded name, or a rule's sides, gate and link.

CREATE TABLE editions (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE habitats (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE families (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT NOT NULL,
    alias TEXT,
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE skills (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT NOT NULL,
    level INTEGER NOT NULL CHECK (level >= 1),
    stat_hp INTEGER CHECK (stat_hp >= 0),
    stat_mp INTEGER CHECK (stat_mp >= 0),
    stat_atk INTEGER CHECK (stat_atk >= 0),
    stat_def INTEGER CHECK (stat_def >= 0),
    stat_agl INTEGER CHECK (stat_agl >= 0),
    stat_int INTEGER CHECK (stat_int >= 0),
    upgrades_id BLOB REFERENCES skills (id) DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE skill_ingredients (
    skill_id BLOB NOT NULL REFERENCES skills (id),
    position INTEGER NOT NULL,
    ingredient_id BLOB NOT NULL REFERENCES skills (id),
    PRIMARY KEY (skill_id, position)
) STRICT;

CREATE TABLE species (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT NOT NULL,
    family_id BLOB NOT NULL REFERENCES families (id),
    female_percent INTEGER NOT NULL CHECK (female_percent BETWEEN 0 AND 100),
    max_level INTEGER NOT NULL CHECK (max_level >= 1),
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE species_skills (
    species_id BLOB NOT NULL REFERENCES species (id),
    position INTEGER NOT NULL,
    skill_id BLOB NOT NULL REFERENCES skills (id),
    PRIMARY KEY (species_id, position)
) STRICT;

CREATE TABLE sightings (
    species_id BLOB NOT NULL REFERENCES species (id),
    position INTEGER NOT NULL,
    habitat_id BLOB NOT NULL REFERENCES habitats (id),
    edition_id BLOB REFERENCES editions (id),
    PRIMARY KEY (species_id, position)
) STRICT;

CREATE TABLE rules (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    base_species_id BLOB REFERENCES species (id),
    base_family_id BLOB REFERENCES families (id),
    mate_species_id BLOB REFERENCES species (id),
    mate_family_id BLOB REFERENCES families (id),
    min_plus INTEGER NOT NULL CHECK (min_plus >= 0),
    link INTEGER NOT NULL,
    offspring_id BLOB NOT NULL REFERENCES species (id),
    CHECK ((base_species_id IS NULL) <> (base_family_id IS NULL)),
    CHECK ((mate_species_id IS NULL) <> (mate_family_id IS NULL)),
    UNIQUE (game_id, key)
) STRICT;

CREATE TABLE stables (
    id BLOB PRIMARY KEY,
    account_id BLOB NOT NULL REFERENCES accounts (id),
    game_id BLOB NOT NULL REFERENCES games (id),
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    edition_id BLOB REFERENCES editions (id),
    -- Otherwise only those in stable_habitats are open.
    all_habitats INTEGER NOT NULL,
    last_generated_tag INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL,
    UNIQUE (account_id, key)
) STRICT;

CREATE TABLE stable_habitats (
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    habitat_id BLOB NOT NULL REFERENCES habitats (id),
    PRIMARY KEY (stable_id, habitat_id)
) STRICT;

-- References between animals and births include the stable, which keeps each pedigree closed.

CREATE TABLE animals (
    id BLOB PRIMARY KEY,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    tag TEXT NOT NULL,
    name TEXT,
    species_id BLOB NOT NULL REFERENCES species (id),
    sex TEXT NOT NULL CHECK (sex IN ('male', 'female', 'neuter', 'unknown')),
    status TEXT NOT NULL CHECK (status IN ('active', 'consumed', 'dead')),
    level INTEGER NOT NULL CHECK (level >= 1),
    plus INTEGER NOT NULL CHECK (plus >= 0),
    stat_hp INTEGER CHECK (stat_hp >= 0),
    stat_mp INTEGER CHECK (stat_mp >= 0),
    stat_atk INTEGER CHECK (stat_atk >= 0),
    stat_def INTEGER CHECK (stat_def >= 0),
    stat_agl INTEGER CHECK (stat_agl >= 0),
    stat_int INTEGER CHECK (stat_int >= 0),
    sire_id BLOB CHECK (sire_id <> id),
    dam_id BLOB CHECK (dam_id <> id),
    birth_id BLOB,
    revision INTEGER NOT NULL,
    UNIQUE (stable_id, id),
    UNIQUE (stable_id, tag),
    FOREIGN KEY (stable_id, sire_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (stable_id, dam_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (stable_id, birth_id) REFERENCES births (stable_id, id) DEFERRABLE INITIALLY DEFERRED
) STRICT;

CREATE INDEX animals_by_sire ON animals (sire_id, stable_id);
CREATE INDEX animals_by_dam ON animals (dam_id, stable_id);
CREATE INDEX animals_by_birth ON animals (birth_id, stable_id) WHERE birth_id IS NOT NULL;

CREATE TABLE animal_skills (
    animal_id BLOB NOT NULL REFERENCES animals (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    skill_id BLOB NOT NULL REFERENCES skills (id),
    -- Otherwise it is inherited, and may be learned.
    known INTEGER NOT NULL,
    PRIMARY KEY (animal_id, position)
) STRICT;

CREATE TABLE births (
    id BLOB PRIMARY KEY,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    base_id BLOB NOT NULL,
    mate_id BLOB CHECK (mate_id <> base_id),
    rule_id BLOB REFERENCES rules (id),
    seed INTEGER,
    link INTEGER NOT NULL,
    -- Milliseconds since 1970.
    recorded_at INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    UNIQUE (stable_id, id),
    FOREIGN KEY (stable_id, base_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (stable_id, mate_id) REFERENCES animals (stable_id, id) DEFERRABLE INITIALLY DEFERRED
) STRICT;

CREATE INDEX births_by_base ON births (base_id, stable_id);
CREATE INDEX births_by_mate ON births (mate_id, stable_id);

CREATE TABLE saved_plans (
    id BLOB PRIMARY KEY,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- Both JSON.
    query TEXT NOT NULL,
    plan TEXT NOT NULL,
    -- Births of a later revision count toward the plan.
    revision INTEGER NOT NULL,
    UNIQUE (stable_id, id)
) STRICT;

-- What was removed from a stable, or the stable itself. They outlive it, so nothing is referenced.
CREATE TABLE tombstones (
    stable_id BLOB NOT NULL,
    revision INTEGER NOT NULL,
    id BLOB NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (stable_id, revision, id)
) STRICT;

CREATE TABLE idempotency_keys (
    account_id BLOB NOT NULL REFERENCES accounts (id),
    key TEXT NOT NULL,
    stable_id BLOB NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    -- A hash of the request, and the ids of what it made, as JSON.
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (account_id, key)
) STRICT;

CREATE INDEX idempotency_keys_by_stable ON idempotency_keys (stable_id);
