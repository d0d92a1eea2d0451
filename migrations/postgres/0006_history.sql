-- The same changes as in ../sqlite.

-- JSON: growth figures, notes on places, and doubtful formulas.
ALTER TABLE species ADD COLUMN notes TEXT;

-- One for each revision of a game. Its random id tells it from a revision of the same number in a restored copy.
CREATE TABLE game_changes (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    revision BIGINT NOT NULL,
    -- None for what a release has changed in a built-in game.
    author_id UUID REFERENCES accounts (id),
    -- Milliseconds since 1970.
    recorded_at BIGINT NOT NULL,
    note TEXT,
    -- A JSON list of keys, kept where records were removed or reordered, so that a revert can put them back.
    old_order TEXT,
    reordered BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (game_id, revision)
);

-- A game's first change has none. A record is JSON, and NULL where it did not exist.
CREATE TABLE game_edits (
    game_id UUID NOT NULL,
    revision BIGINT NOT NULL,
    key TEXT COLLATE "C" NOT NULL,
    record_id UUID,
    old_record TEXT,
    new_record TEXT,
    PRIMARY KEY (game_id, revision, key),
    FOREIGN KEY (game_id, revision) REFERENCES game_changes (game_id, revision)
);

CREATE INDEX game_edits_by_key ON game_edits (game_id, key, revision);

INSERT INTO game_changes (id, game_id, revision, recorded_at, note)
SELECT CAST(md5(CAST(random() AS TEXT)) AS UUID), id, revision, CAST(extract(epoch FROM now()) * 1000 AS BIGINT), 'The game as it was when its history began' FROM games;
