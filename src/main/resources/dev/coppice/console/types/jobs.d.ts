declare namespace Api {
  type Metrics = Record<string, number | string>;
  type JobEvent = { phase: string; progress: number; round?: number; metrics?: Metrics };

  interface JobRequest {
    type: string;
    dataset?: string;
    model?: string;
    models?: string[];
    label?: string;
    algorithm?: string;
    steps?: unknown[];
    columns?: string[];
    validation?: { dataset?: string; output?: { dataset: string } };
    test?: { dataset: string };
    train?: JobRequest;
  }

  interface JobOf<Type, Result> {
    id: string;
    type: Type;
    state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
    progress: number;
    phase?: string;
    waitingFor?: { detail: string };
    attempts: number;
    error: Problem | null;
    result: Result | null;
    tags: Record<string, string>;
    request: JobRequest;
    createdAt: string;
    startedAt?: string;
    finishedAt?: string;
  }

  type Job =
    | JobOf<"train", TrainResult>
    | JobOf<"profile", ProfileResult>
    | JobOf<"score" | "transform", OutputResult>
    | JobOf<"evaluate", EvaluateResult>
    | JobOf<"baseline", BaselineResult>
    | JobOf<"allReduce", AllReduceResult>
    | JobOf<"tune", TuneResult>
    | JobOf<"sweep", SweepResult>;

  interface Result {
    device: Device;
    workers: number;
    badRows: { count: number; samples: { file: string; line: number; reason: string }[] };
    warnings: string[];
  }

  type Promotion = { alias: string; moved: boolean; reason: string };

  interface TrainResult extends Result, Measures {
    model: string;
    version: number;
    seconds: { etl: number; train: number; total: number };
    bestIteration?: number;
    resumedFromRound?: number;
    promotion?: Promotion;
  }

  interface AllReduceResult {
    device: Device;
    workers: number;
    timings: { bytes: number; seconds: number; busBytesPerSecond: number }[];
    warnings: string[];
  }

  interface ProfileResult extends Result {
    rows: { read: number; kept: number };
    columns: ColumnProfile[];
  }

  interface OutputResult extends Result {
    dataset?: string;
    model?: string;
    version?: number;
    rows?: { read: number; written: number; labelled?: number };
    files?: number;
    metrics?: Metrics;
  }

  type BaselineResult = Result & { model: string; version: number; dataset: string; sampledRows: number };

  interface Trial {
    trial: number;
    params: Record<string, unknown>;
    rounds: number;
    score?: number;
    seconds: number;
    state: "best" | "finished" | "pruned";
  }

  type TuneResult = {
    metric: string;
    higherIsBetter: boolean;
    leaderboard: Trial[];
    best: TrainResult;
    warnings: string[];
  };

  type SweepPart = "load" | "fit" | "predict" | "total";
  type Estimate = { mean: number; low?: number; high?: number; speedUp?: number; efficiency?: number };

  interface SweepResult {
    scaling: "strong" | "weak";
    device: Device;
    samples: { workers: number; seconds: Record<SweepPart, number> }[];
    summary: ({ workers: number; rows: number } & Record<SweepPart, Estimate>)[];
    warnings: string[];
  }
}
