-- The same changes as in ../postgres, in SQLite's types.

-- The game of a guild, or of one user's direct messages.
CREATE TABLE discord_games (
    place TEXT PRIMARY KEY,
    game_id BLOB NOT NULL REFERENCES games (id)
) STRICT;

-- An interaction that has been taken on, with the answer that its buttons page through.
CREATE TABLE discord_answers (
    interaction TEXT PRIMARY KEY,
    account_id BLOB NOT NULL REFERENCES accounts (id),
    is_private INTEGER NOT NULL,
    -- Milliseconds since 1970.
    created_at INTEGER NOT NULL,
    -- JSON. NULL while it is being worked out, and for one that holds a secret.
    answer TEXT
) STRICT;

CREATE INDEX discord_answers_by_account ON discord_answers (account_id, created_at);
CREATE INDEX discord_answers_by_age ON discord_answers (created_at);
