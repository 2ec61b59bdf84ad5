-- The jobs whose end a tracking server has yet to get. run_key is the tag by which a job's run is found there again.
CREATE TABLE tracking_outbox (
    job_id  BIGINT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    run_key TEXT NOT NULL
);
