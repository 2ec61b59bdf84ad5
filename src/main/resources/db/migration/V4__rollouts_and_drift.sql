-- Every place that an alias has pointed to. The newest is where it points now.
CREATE TABLE alias_moves (
    id       ${serial_key},
    model    TEXT NOT NULL,
    alias    TEXT NOT NULL,
    route    TEXT NOT NULL,
    cause    TEXT NOT NULL,
    job_id   BIGINT,
    -- The earlier move that a rollback returned to.
    restores BIGINT,
    moved_at BIGINT,
    -- What its versions have answered since, on all replicas.
    traffic  TEXT,
    FOREIGN KEY (model, alias) REFERENCES aliases (model, alias) ON DELETE CASCADE
);
CREATE INDEX alias_moves_by_alias ON alias_moves (model, alias, id);

INSERT INTO alias_moves (model, alias, route, cause)
SELECT model, alias, '{"version":' || version || '}', 'EARLIER' FROM aliases;

-- The rows that a version scored in one period of a window, on all replicas, by the bins of its baseline.
CREATE TABLE drift_counts (
    model     TEXT    NOT NULL,
    version   INTEGER NOT NULL,
    span      TEXT    NOT NULL,
    starts_at BIGINT  NOT NULL,
    counts    TEXT    NOT NULL,
    PRIMARY KEY (model, version, span, starts_at),
    FOREIGN KEY (model, version) REFERENCES model_versions (model, version) ON DELETE CASCADE
);
