-- The same changes as in ../postgres, in SQLite's types.

-- Written only to find out whether a disk that was full has room again.
CREATE TABLE health_probe (
    filler TEXT NOT NULL
) STRICT;
