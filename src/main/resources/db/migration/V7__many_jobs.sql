-- What a submission says beside its request. after_jobs is JSON: [3,4].
ALTER TABLE jobs ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN after_jobs TEXT;
ALTER TABLE jobs ADD COLUMN caller TEXT NOT NULL DEFAULT '';

-- 1 until the job has pinned what the jobs before it were still to write.
ALTER TABLE jobs ADD COLUMN awaits_inputs INTEGER NOT NULL DEFAULT 0;

-- Why a queued job has not started, as JSON.
ALTER TABLE jobs ADD COLUMN waiting_for TEXT;

-- What its next attempt has to itself (NONE, WORKERS or POOL), and whether it gets its workers' whole memory budget.
ALTER TABLE jobs ADD COLUMN isolated_on TEXT NOT NULL DEFAULT 'NONE';
ALTER TABLE jobs ADD COLUMN whole_budget INTEGER NOT NULL DEFAULT 0;

-- Every attempt that has begun, also those that 'attempts' does not count.
ALTER TABLE jobs ADD COLUMN starts INTEGER NOT NULL DEFAULT 0;

-- 1 from a job's start until what it left behind has been deleted.
ALTER TABLE jobs ADD COLUMN needs_cleanup INTEGER NOT NULL DEFAULT 0;

UPDATE jobs SET needs_cleanup = 1
WHERE started_at IS NOT NULL
  AND (finished_at IS NULL OR finished_at = (SELECT max(finished_at) FROM jobs WHERE started_at IS NOT NULL));
