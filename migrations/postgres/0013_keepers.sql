-- A stable's last import, for as long as it has not been taken back.
CREATE TABLE imports (
    stable_id UUID PRIMARY KEY REFERENCES stables (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    added BIGINT NOT NULL CHECK (added >= 0),
    updated BIGINT NOT NULL CHECK (updated >= 0)
);

-- An animal that the import updated, as it was before, in JSON. The animal may have been removed since.
CREATE TABLE import_states (
    stable_id UUID NOT NULL REFERENCES imports (stable_id) ON DELETE CASCADE,
    animal_id UUID NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (stable_id, animal_id)
);
