package dev.coppice.spec;

/** What a job that succeeded did. Each type of job has its own, and each is a stored format. */
public sealed interface JobResult
        permits TrainResult, ScoreResult, TransformResult, ProfileResult, TuneResult, SweepResult {}
