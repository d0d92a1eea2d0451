-- The same changes as in ../sqlite.

-- Written only to find out whether a disk that was full has room again.
CREATE TABLE health_probe (
    filler TEXT NOT NULL
);
