-- Whether a program may act with it for its own users.
ALTER TABLE tokens ADD COLUMN is_delegating BOOLEAN NOT NULL DEFAULT FALSE;

-- A deleted account keeps its row under another name, because games' histories refer to it.
ALTER TABLE accounts ADD COLUMN is_deleted BOOLEAN NOT NULL DEFAULT FALSE;

-- The account of one of a program's users, with the id that the program knows them by.
CREATE TABLE delegations (
    delegator_id UUID NOT NULL REFERENCES accounts (id),
    user_id TEXT NOT NULL,
    account_id UUID NOT NULL UNIQUE REFERENCES accounts (id),
    PRIMARY KEY (delegator_id, user_id)
);

CREATE TABLE invitations (
    id UUID PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    creator_id UUID NOT NULL REFERENCES accounts (id),
    -- The account that it lets in again. NULL for one that makes new accounts.
    account_id UUID REFERENCES accounts (id),
    uses_left BIGINT NOT NULL CHECK (uses_left >= 0),
    -- Milliseconds since 1970.
    expires_at BIGINT NOT NULL
);

-- The keys of the records that a curator has left out of an accepted proposal, as JSON.
ALTER TABLE proposals ADD COLUMN left_out TEXT;

-- The recent changes and proposals that a server has announced, so that no other does it again.
CREATE TABLE announcements (
    id UUID PRIMARY KEY,
    -- Milliseconds since 1970.
    announced_at BIGINT NOT NULL
);

CREATE INDEX game_changes_by_time ON game_changes (recorded_at);
CREATE INDEX proposals_by_time ON proposals (created_at);
