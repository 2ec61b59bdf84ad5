declare namespace Api {
  type ModelSummary = { model: string; latest: number; versions: number; aliases: Record<string, number> };
  type Version = { model: string; version: number; aliases: string[]; createdAt: string };
  type Scores = { precision?: number; recall?: number; f1?: number };

  interface Classification {
    classes: Value[];
    confusion?: number[][];
    perClass: (Scores & { label: Value; support: number })[];
    thresholds?: (Scores & { threshold: number; falsePositiveRate?: number })[];
  }

  /** What training measured, by part of the rows. A job's result and a version's provenance both have it. */
  interface Measures {
    clusterSizes?: number[];
    rows: { read: number; kept: number; train: number; validation: number; test?: number };
    rounds: number;
    params: Record<string, unknown>;
    metrics: Record<string, Metrics>;
    importance?: { feature: string; gain: number; splits: number; meanAbsShap?: number }[];
    classification?: Record<string, Classification>;
  }

  interface Model extends Version {
    inputs: Column[];
    steps: unknown[];
    features: (Column & { categories?: string[] })[];
    objective: string;
    outputs: number;
    trees: number;
    centres?: number[][];
    classes?: Value[];
    positiveClass?: Value;
    threshold?: number;
    labels?: string[];
    offset?: string;
    intervals?: { coverage: number };
    explainable: boolean;
    comparable: boolean;
    device: Device;
    memoryBytes: number;
    provenance: { library: string; training?: Measures & { job: string; request: JobRequest } };
  }

  type Predictions = {
    predictions: (number | null | (number | null)[])[];
    labels?: Value[];
    intervals?: (number | null)[][];
  };
  type Explanations = { features: string[]; contributions: (number[] | number[][])[] };

  interface Routing {
    version: number;
    canary?: { version: number; percent: number };
    shadow?: { version: number };
    move: number;
    movedAt?: string;
  }

  type Alias = Routing & { model: string; alias: string; warnings?: string[] };
  type Move = Routing & { cause: "first" | "request" | "job" | "rollback" | "rule" | "earlier"; job?: string };

  interface VersionTraffic {
    version: number;
    role: "main" | "canary" | "shadow";
    requests: number;
    rows: number;
    errors: number;
    errorsByCode: Record<string, number>;
    latencyMs?: { p50: number; p99: number };
    shadow?: {
      dropped: number;
      skipped: number;
      lastError?: string;
      comparedRows: number;
      meanAbsoluteDifference?: number;
      maxAbsoluteDifference?: number;
      labelDisagreement?: number;
    };
  }

  type Traffic = { since?: string; versions: VersionTraffic[] };

  type DriftStatus = "stable" | "drifted" | "tooFewRows" | "noBaseline";
  type Shares = { training: number; recent?: number };

  interface ColumnDrift {
    name: string;
    kind: "number" | "category";
    status: DriftStatus;
    psi?: number;
    threshold?: number;
    missing: Shares;
    unseen?: Shares;
    bins: (Shares & { label: string })[];
  }

  type Drift = { status: DriftStatus; detail: string; features: ColumnDrift[]; prediction?: ColumnDrift };
}
