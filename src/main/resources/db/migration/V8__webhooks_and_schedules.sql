-- An event is added with no target, by the transaction that it reports. The replica that holds the lease replaces it by a row
-- for each target, which stays until that target has taken it.
CREATE TABLE webhook_outbox (
    id         ${serial_key},
    event_id   TEXT    NOT NULL,
    type       TEXT    NOT NULL,
    body       TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    target     TEXT,
    attempts   INTEGER NOT NULL DEFAULT 0,
    due_at     BIGINT  NOT NULL DEFAULT 0,
    last_error TEXT
);
CREATE INDEX webhook_outbox_by_target ON webhook_outbox (target, id);

-- When a version's drift was last reported.
CREATE TABLE drift_alerts (
    model       TEXT    NOT NULL,
    version     INTEGER NOT NULL,
    reported_at BIGINT  NOT NULL,
    PRIMARY KEY (model, version),
    FOREIGN KEY (model, version) REFERENCES model_versions (model, version) ON DELETE CASCADE
);

-- The request that registered a snapshot's URIs, from which a schedule takes a new one. Earlier releases did not keep it.
ALTER TABLE snapshots ADD COLUMN source TEXT;

-- A schedule that is replaced gets a new id. job is the body of POST /jobs, and last_run is JSON.
CREATE TABLE schedules (
    id          ${serial_key},
    name        ${name} NOT NULL UNIQUE,
    cron        TEXT    NOT NULL,
    time_zone   TEXT    NOT NULL,
    job         TEXT    NOT NULL,
    caller      TEXT    NOT NULL,
    next_run_at BIGINT  NOT NULL,
    last_job    BIGINT,
    last_run    TEXT
);
