-- The versions that a job pinned for its list of models, as JSON: ["fare@1","fare@2"].
ALTER TABLE jobs ADD COLUMN models TEXT;
