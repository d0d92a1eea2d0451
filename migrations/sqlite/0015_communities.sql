-- Whether a program may act with it for its own users.
ALTER TABLE tokens ADD COLUMN is_delegating INTEGER NOT NULL DEFAULT 0;

-- A deleted account keeps its row under another name, because games' histories refer to it.
ALTER TABLE accounts ADD COLUMN is_deleted INTEGER NOT NULL DEFAULT 0;

-- The account of one of a program's users, with the id that the program knows them by.
CREATE TABLE delegations (
    delegator_id BLOB NOT NULL REFERENCES accounts (id),
    user_id TEXT NOT NULL,
    account_id BLOB NOT NULL UNIQUE REFERENCES accounts (id),
    PRIMARY KEY (delegator_id, user_id)
) STRICT;

CREATE TABLE invitations (
    id BLOB PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    creator_id BLOB NOT NULL REFERENCES accounts (id),
    -- The account that it lets in again. NULL for one that makes new accounts.
    account_id BLOB REFERENCES accounts (id),
    uses_left INTEGER NOT NULL CHECK (uses_left >= 0),
    -- Milliseconds since 1970.
    expires_at INTEGER NOT NULL
) STRICT;

-- The keys of the records that a curator has left out of an accepted proposal, as JSON.
ALTER TABLE proposals ADD COLUMN left_out TEXT;

-- The recent changes and proposals that a server has announced, so that no other does it again.
CREATE TABLE announcements (
    id BLOB PRIMARY KEY,
    -- Milliseconds since 1970.
    announced_at INTEGER NOT NULL
) STRICT;

CREATE INDEX game_changes_by_time ON game_changes (recorded_at);
CREATE INDEX proposals_by_time ON proposals (created_at);
