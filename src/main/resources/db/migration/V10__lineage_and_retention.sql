-- Who changed what. A row is added by the transaction that it reports. details is JSON.
CREATE TABLE changes (
    id         ${serial_key},
    changed_at BIGINT NOT NULL,
    caller     TEXT   NOT NULL,
    action     TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    job_id     BIGINT,
    details    TEXT   NOT NULL
);
CREATE INDEX changes_by_name ON changes (name, id);

-- Who submitted a job, which may be a schedule. Its caller is whose share of the pool it takes.
ALTER TABLE jobs ADD COLUMN requested_by TEXT;
UPDATE jobs SET requested_by = caller WHERE caller <> '';

-- What a job can be found by, as in model:fare@3. words is the part after the colon, in lower case.
CREATE TABLE job_terms (
    job_id BIGINT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    term   TEXT   NOT NULL,
    words  TEXT   NOT NULL,
    PRIMARY KEY (job_id, term)
);
CREATE INDEX job_terms_by_term ON job_terms (term, job_id);

-- A list is cut from this index alone, since the rows hold large results.
CREATE INDEX jobs_for_lists ON jobs (id, state, created_at, started_at, finished_at);

-- The lineage tables have no foreign keys, because their rows outlive what they describe. The service fills them, and
-- job_terms, for the rows of earlier releases when it starts.

-- A dataset's snapshot, or a version of a model or a pipeline. A snapshot whose id was not kept has a negative version.
CREATE TABLE lineage_artifacts (
    kind       TEXT   NOT NULL,
    name       ${name} NOT NULL,
    version    BIGINT NOT NULL,
    state      TEXT   NOT NULL,
    origin     TEXT,
    job_id     BIGINT,
    caller     TEXT,
    created_at BIGINT,
    ended_at   BIGINT,
    format     TEXT,
    row_count  BIGINT,
    byte_count BIGINT,
    files      TEXT,
    PRIMARY KEY (kind, name, version)
);
CREATE INDEX lineage_artifacts_by_job ON lineage_artifacts (job_id);
CREATE INDEX lineage_artifacts_by_version ON lineage_artifacts (version, kind);

-- The jobs that have succeeded, and what they read.
CREATE TABLE lineage_jobs (
    id          BIGINT PRIMARY KEY,
    type        TEXT,
    caller      TEXT,
    created_at  BIGINT,
    finished_at BIGINT
);
CREATE TABLE lineage_inputs (
    job_id  BIGINT NOT NULL,
    kind    TEXT   NOT NULL,
    name    ${name} NOT NULL,
    version BIGINT NOT NULL,
    role    TEXT   NOT NULL,
    PRIMARY KEY (job_id, kind, name, version)
);
CREATE INDEX lineage_inputs_by_artifact ON lineage_inputs (kind, name, version, job_id);

-- One row, whose rule is JSON. An empty rule removes nothing.
CREATE TABLE retention (rule TEXT NOT NULL);
INSERT INTO retention (rule) VALUES ('{}');

-- No request has reached the version since. The service sets it for the versions of earlier releases when it starts.
ALTER TABLE model_versions ADD COLUMN used_until BIGINT;

-- A baseline that a job took from a dataset, in place of any in the version's bundle.
CREATE TABLE drift_baselines (
    model    TEXT    NOT NULL,
    version  INTEGER NOT NULL,
    job_id   BIGINT  NOT NULL,
    dataset  TEXT    NOT NULL,
    document TEXT    NOT NULL,
    PRIMARY KEY (model, version),
    FOREIGN KEY (model, version) REFERENCES model_versions (model, version) ON DELETE CASCADE
);

-- The job of the baseline whose bins were counted, or 0 for the one in the bundle.
ALTER TABLE drift_counts ADD COLUMN baseline BIGINT NOT NULL DEFAULT 0;
