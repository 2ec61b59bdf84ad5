ALTER TABLE schedules ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;

-- Set when a job's priority is first changed, so that a repeated submission still matches it.
ALTER TABLE jobs ADD COLUMN submitted_priority INTEGER;

-- The names of the features that had drifted, as JSON.
ALTER TABLE drift_alerts ADD COLUMN features TEXT NOT NULL DEFAULT '[]';
