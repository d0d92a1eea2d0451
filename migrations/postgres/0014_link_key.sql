-- The secret with which links to plans are signed.
ALTER TABLE instance ADD COLUMN link_key TEXT NOT NULL DEFAULT '';

UPDATE instance SET link_key = CAST(gen_random_uuid() AS TEXT) || CAST(gen_random_uuid() AS TEXT);
