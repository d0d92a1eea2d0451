-- The secret with which links to plans are signed.
ALTER TABLE instance ADD COLUMN link_key TEXT NOT NULL DEFAULT '';

UPDATE instance SET link_key = lower(hex(randomblob(32)));
