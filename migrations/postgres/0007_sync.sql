-- The same changes as in ../sqlite.

-- One row, by which other instances know this one at any address.
CREATE TABLE instance (
    id UUID PRIMARY KEY
);

INSERT INTO instance VALUES (CAST(md5(CAST(random() AS TEXT)) AS UUID));

-- An instance that a game has been pulled from.
CREATE TABLE upstreams (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    instance_id UUID NOT NULL,
    url TEXT NOT NULL,
    last_cursor TEXT NOT NULL,
    -- A JSON list of keys.
    record_order TEXT NOT NULL,
    -- The last one that was made there from here.
    proposal_id UUID,
    UNIQUE (game_id, instance_id)
);

-- Its records as they were last seen. What differs here is a local edit, or a conflict.
CREATE TABLE upstream_records (
    upstream_id UUID NOT NULL REFERENCES upstreams (id) ON DELETE CASCADE,
    key TEXT COLLATE "C" NOT NULL,
    record_id UUID,
    -- JSON; NULL once it is removed there.
    record TEXT,
    in_conflict BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (upstream_id, key)
);

CREATE TABLE proposals (
    id UUID PRIMARY KEY,
    game_id UUID NOT NULL REFERENCES games (id),
    author_id UUID NOT NULL REFERENCES accounts (id),
    -- Milliseconds since 1970.
    created_at BIGINT NOT NULL,
    note TEXT,
    base_revision BIGINT NOT NULL,
    -- JSON, and a hash of the edits in it.
    content TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'accepted', 'rejected')),
    curator_id UUID REFERENCES accounts (id),
    reply TEXT
);

CREATE INDEX proposals_by_author ON proposals (author_id, state);

-- Pages that have arrived, and are applied only together with the last.
CREATE TABLE transfers (
    id UUID PRIMARY KEY,
    account_id UUID NOT NULL REFERENCES accounts (id),
    subject TEXT NOT NULL,
    first_cursor TEXT,
    last_cursor TEXT NOT NULL,
    pages BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    -- Milliseconds since 1970.
    started_at BIGINT NOT NULL,
    UNIQUE (account_id, subject)
);

CREATE TABLE transfer_pages (
    transfer_id UUID NOT NULL REFERENCES transfers (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    -- JSON.
    page TEXT NOT NULL,
    PRIMARY KEY (transfer_id, position)
);

-- For a mirror, the instance where the stable is written.
ALTER TABLE stables ADD COLUMN home UUID;
-- Random. It tells caches that a mirror was pulled anew, and may have other content at the same revision.
ALTER TABLE stables ADD COLUMN incarnation BIGINT NOT NULL DEFAULT 0;

-- A random id for each revision, which tells it from one of the same number in a restored copy.
CREATE TABLE stable_revisions (
    stable_id UUID NOT NULL REFERENCES stables (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    id UUID NOT NULL,
    PRIMARY KEY (stable_id, revision)
);

INSERT INTO stable_revisions SELECT id, revision, CAST(md5(CAST(random() AS TEXT)) AS UUID) FROM stables;

CREATE INDEX births_by_revision ON births (stable_id, revision, id);
CREATE INDEX broods_by_revision ON broods (stable_id, revision, id);
CREATE INDEX events_by_revision ON events (stable_id, revision, id);

-- Births of a later revision count toward the plan. `revision` is when the row was saved, as in other tables.
ALTER TABLE saved_plans ADD COLUMN planned_revision BIGINT NOT NULL DEFAULT 0;
UPDATE saved_plans SET planned_revision = revision;
