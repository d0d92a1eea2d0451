-- A stable's last import, for as long as it has not been taken back.
CREATE TABLE imports (
    stable_id BLOB PRIMARY KEY REFERENCES stables (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    added INTEGER NOT NULL CHECK (added >= 0),
    updated INTEGER NOT NULL CHECK (updated >= 0)
) STRICT;

-- An animal that the import updated, as it was before, in JSON. The animal may have been removed since.
CREATE TABLE import_states (
    stable_id BLOB NOT NULL REFERENCES imports (stable_id) ON DELETE CASCADE,
    animal_id BLOB NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (stable_id, animal_id)
) STRICT;
