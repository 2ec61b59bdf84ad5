-- What a canary's rule found, for a move that it made.
ALTER TABLE alias_moves ADD COLUMN rule_finding TEXT;

-- settings is JSON. revision counts the changes of its compacted files.
-- A caller who waits for a pass adds to flushes_asked, and the pass that began after that sets flushes_done.
CREATE TABLE prediction_logs (
    id            ${serial_key},
    model         TEXT   NOT NULL,
    alias         TEXT   NOT NULL,
    dataset       TEXT   NOT NULL UNIQUE,
    settings      TEXT   NOT NULL,
    revision      BIGINT NOT NULL DEFAULT 0,
    flushes_asked BIGINT NOT NULL DEFAULT 0,
    flushes_done  BIGINT NOT NULL DEFAULT 0,
    logged_rows   BIGINT NOT NULL DEFAULT 0,
    dropped_rows  BIGINT NOT NULL DEFAULT 0,
    last_error    TEXT,
    UNIQUE (model, alias),
    FOREIGN KEY (model, alias) REFERENCES aliases (model, alias)
);

-- A row outlives its log, until its file has been deleted. kind is one of LogFiles.Kind, and first_at is in microseconds.
-- The dataset's snapshots from first_snapshot to last_snapshot have the file. Its folder goes with the last file in it.
CREATE TABLE log_files (
    id             ${serial_key},
    log_id         BIGINT  NOT NULL,
    kind           TEXT    NOT NULL,
    document       TEXT    NOT NULL,
    folder         TEXT    NOT NULL,
    first_at       BIGINT  NOT NULL,
    place          INTEGER NOT NULL DEFAULT 0,
    dataset        TEXT    NOT NULL,
    first_snapshot BIGINT,
    last_snapshot  BIGINT,
    retired_at     BIGINT
);
CREATE INDEX log_files_by_log ON log_files (log_id, id);

-- How to measure the rows of a version, which may since have been deleted.
CREATE TABLE log_versions (
    log_id   BIGINT  NOT NULL REFERENCES prediction_logs (id) ON DELETE CASCADE,
    version  INTEGER NOT NULL,
    document TEXT    NOT NULL,
    PRIMARY KEY (log_id, version)
);

-- period_key is an hour's or a day's start, or a move's number.
CREATE TABLE log_metrics (
    log_id     BIGINT NOT NULL REFERENCES prediction_logs (id) ON DELETE CASCADE,
    span       TEXT   NOT NULL,
    period_key BIGINT NOT NULL,
    document   TEXT   NOT NULL,
    PRIMARY KEY (log_id, span, period_key)
);
