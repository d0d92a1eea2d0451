-- The same changes as in ../sqlite.

-- The game of a guild, or of one user's direct messages.
CREATE TABLE discord_games (
    place TEXT COLLATE "C" PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id)
);

-- An interaction that has been taken on, with the answer that its buttons page through.
CREATE TABLE discord_answers (
    interaction TEXT COLLATE "C" PRIMARY KEY,
    account_id UUID NOT NULL REFERENCES accounts (id),
    is_private BOOLEAN NOT NULL,
    -- Milliseconds since 1970.
    created_at BIGINT NOT NULL,
    -- JSON. NULL while it is being worked out, and for one that holds a secret.
    answer TEXT
);

CREATE INDEX discord_answers_by_account ON discord_answers (account_id, created_at);
CREATE INDEX discord_answers_by_age ON discord_answers (created_at);
