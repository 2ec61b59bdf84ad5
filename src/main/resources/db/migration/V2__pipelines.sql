-- A row outlives its pipeline's versions, so that their numbers are never reused.
CREATE TABLE pipelines (
    name         ${name} PRIMARY KEY,
    last_version INTEGER NOT NULL
);

CREATE TABLE pipeline_versions (
    pipeline   ${name} NOT NULL REFERENCES pipelines (name),
    version    INTEGER NOT NULL,
    document   TEXT    NOT NULL,
    -- What it was fitted by and on. Either may since have been deleted.
    job_id     BIGINT  NOT NULL,
    dataset    TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    PRIMARY KEY (pipeline, version)
);
