-- The same changes as in ../postgres, in SQLite's types.

-- The folded name. Until now there was only the local account.
ALTER TABLE accounts ADD COLUMN key TEXT NOT NULL DEFAULT 'local';
CREATE UNIQUE INDEX accounts_by_key ON accounts (key);

-- A revoked token stays, so that revoking the last one does not open the server.
CREATE TABLE tokens (
    id BLOB PRIMARY KEY,
    account_id BLOB NOT NULL REFERENCES accounts (id),
    hash TEXT NOT NULL UNIQUE,
    label TEXT,
    -- Milliseconds since 1970.
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;

CREATE INDEX tokens_by_account ON tokens (account_id);

ALTER TABLE stables ADD COLUMN published INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX stables_published ON stables (published, id);
