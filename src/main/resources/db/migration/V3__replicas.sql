-- Counts a model's changes, so that a replica can tell which ones to read again.
ALTER TABLE models ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

-- The version that an unfinished job scores with.
ALTER TABLE jobs ADD COLUMN model TEXT;
ALTER TABLE jobs ADD COLUMN model_version INTEGER;

-- One row. A beat of -1 means that nobody holds it.
CREATE TABLE lease (
    epoch       BIGINT NOT NULL,
    beat        BIGINT NOT NULL,
    pool        TEXT,
    wanted_size INTEGER
);
INSERT INTO lease (epoch, beat) VALUES (0, -1);

-- Files that nothing owns. A touched_at of 0 means that they are being deleted.
CREATE TABLE leftovers (
    id         ${serial_key},
    location   TEXT   NOT NULL,
    job_id     BIGINT,
    touched_at BIGINT NOT NULL
);

-- It has no rows. On PostgreSQL each transaction that writes locks it first.
CREATE TABLE write_lock (unused INTEGER);
