-- The same changes as in ../postgres, in SQLite's types.

-- JSON: growth figures, notes on places, and doubtful formulas.
ALTER TABLE species ADD COLUMN notes TEXT;

-- One for each revision of a game. Its random id tells it from a revision of the same number in a restored copy.
CREATE TABLE game_changes (
    id BLOB PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id),
    revision INTEGER NOT NULL,
    -- None for what a release has changed in a built-in game.
    author_id BLOB REFERENCES accounts (id),
    -- Milliseconds since 1970.
    recorded_at INTEGER NOT NULL,
    note TEXT,
    -- A JSON list of keys, kept where records were removed or reordered, so that a revert can put them back.
    old_order TEXT,
    reordered INTEGER NOT NULL DEFAULT FALSE,
    UNIQUE (game_id, revision)
) STRICT;

-- A game's first change has none. A record is JSON, and NULL where it did not exist.
CREATE TABLE game_edits (
    game_id BLOB NOT NULL,
    revision INTEGER NOT NULL,
    key TEXT NOT NULL,
    record_id BLOB,
    old_record TEXT,
    new_record TEXT,
    PRIMARY KEY (game_id, revision, key),
    FOREIGN KEY (game_id, revision) REFERENCES game_changes (game_id, revision)
) STRICT;

CREATE INDEX game_edits_by_key ON game_edits (game_id, key, revision);

INSERT INTO game_changes (id, game_id, revision, recorded_at, note)
SELECT randomblob(16), id, revision, unixepoch() * 1000, 'The game as it was when its history began' FROM games;
