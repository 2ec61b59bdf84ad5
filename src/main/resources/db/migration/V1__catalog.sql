-- Documents are JSON, times are milliseconds since 1970, and locations are relative to the storage root.
-- The placeholders, which application.properties fills, are all that differs between SQLite and PostgreSQL.

CREATE TABLE snapshots (
    id         ${serial_key},
    document   TEXT    NOT NULL,
    -- The folder of files that Coppice wrote for it, which goes when the snapshot does.
    folder     TEXT,
    created_at BIGINT  NOT NULL
);

CREATE TABLE datasets (
    name        ${name} PRIMARY KEY,
    snapshot_id BIGINT NOT NULL REFERENCES snapshots (id)
);

CREATE TABLE jobs (
    id              ${serial_key},
    idempotency_key TEXT    UNIQUE,
    request         TEXT    NOT NULL,
    state           TEXT    NOT NULL,
    attempts        INTEGER NOT NULL DEFAULT 0,
    cancel_asked    INTEGER NOT NULL DEFAULT 0,
    progress        DOUBLE PRECISION NOT NULL DEFAULT 0,
    result          TEXT,
    error           TEXT,
    created_at      BIGINT  NOT NULL,
    started_at      BIGINT,
    finished_at     BIGINT
);
CREATE INDEX jobs_by_state ON jobs (state, id);

CREATE TABLE job_transcripts (
    job_id BIGINT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    events TEXT   NOT NULL,
    log    TEXT   NOT NULL
);

-- The snapshots that unfinished jobs have pinned.
CREATE TABLE job_inputs (
    job_id      BIGINT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    dataset     TEXT   NOT NULL,
    snapshot_id BIGINT NOT NULL REFERENCES snapshots (id),
    PRIMARY KEY (job_id, dataset)
);

-- A row outlives its model's versions, so that their numbers are never reused.
CREATE TABLE models (
    name         ${name} PRIMARY KEY,
    last_version INTEGER NOT NULL
);

CREATE TABLE model_versions (
    model      TEXT    NOT NULL REFERENCES models (name),
    version    INTEGER NOT NULL,
    bundle     TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    PRIMARY KEY (model, version)
);

CREATE TABLE aliases (
    model   TEXT    NOT NULL,
    alias   TEXT    NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (model, alias),
    FOREIGN KEY (model, version) REFERENCES model_versions (model, version)
);
