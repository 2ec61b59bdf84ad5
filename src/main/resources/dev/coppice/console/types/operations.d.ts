/** The parts of openapi/openapi.yaml that the pages of operations read. */
declare namespace Api {
  interface CanaryRule {
    metric?: string;
    maxRegression?: number;
    maxErrorIncrease?: number;
    slowMs?: number;
    maxSlowIncrease?: number;
    confidence?: number;
    promote?: boolean;
    promoteAfterMinutes?: number;
  }

  interface Route {
    version: number;
    canary?: { version: number; percent: number; rule?: CanaryRule };
    shadow?: { version: number };
  }

  type RoutedAlias = Alias & Route & { rollbackVersion?: number; log?: string };

  interface RuleCheck {
    name: string;
    main?: number;
    canary?: number;
    mainSamples: number;
    canarySamples: number;
    lower?: number;
    upper?: number;
    limit: number;
  }

  type RuleStatus = { verdict: "wait" | "promote" | "rollBack"; reason: string; checks: RuleCheck[] };

  interface PredictionLog {
    model: string;
    alias: string;
    dataset: string;
    percent: number;
    retentionDays: number;
    id?: string;
    label: string;
    explanations: boolean;
    rows: number;
    labelledRows: number;
    labels: number;
    pendingRows: number;
    pendingLabels: number;
    droppedRows: number;
    lastError?: string;
    warnings?: string[];
  }

  type MeasuredVersion = { version: number; role: string; labelledRows: number; metrics: Record<string, number> };
  type Period = { move?: number; start?: string; versions: MeasuredVersion[] };

  interface Summary {
    counts: { datasets: number; models: number; live: number; drifting: number; failing: number };
    live: (Route & { model: string; alias: string; movedAt?: string; requests: number; errors: number })[];
    driftWindow: string;
    drifting: { model: string; version: number; reportedAt: string; features: string[] }[];
    failing: { schedule?: string; model?: string; alias?: string; detail: string }[];
  }

  type Webhook = { name: string; pending: number; lastError?: string };

  type QueuedJob = Job & { priority: number; waitingFor?: { reason: string; jobs: string[] } };

  /** A submission, as far as it says what the job reads and writes. */
  interface Submission {
    type: string;
    dataset?: string;
    model?: string;
    models?: string[];
    label?: string | string[];
    output?: { dataset?: string; uri?: string };
    validation?: { output?: { dataset?: string } };
    promote?: { alias?: string; metric?: string };
    train?: Submission;
    priority?: number;
    tags?: Record<string, string>;
  }

  interface Schedule {
    name: string;
    cron: string;
    timeZone: string;
    job: Submission;
    nextRunAt: string;
    paused: boolean;
    lastRun?: { dueAt: string; outcome: "submitted" | "skipped" | "failed"; job?: string; error?: Problem };
  }

  interface Artifact {
    id: string;
    kind: "dataset" | "model" | "pipeline";
    name: string;
    version?: number;
    state: "present" | "replaced" | "deleted" | "unknown";
    origin?: "upload" | "uris" | "job" | "log" | "import" | "unknown";
    caller?: string;
    createdAt?: string;
    rows?: number;
  }

  interface LineageJob {
    id: string;
    type?: string;
    caller?: string;
    deleted: boolean;
    finishedAt?: string;
    inputs: { artifact: string; role: string }[];
    outputs: string[];
  }

  type Lineage = { roots: string[]; jobs: LineageJob[]; artifacts: Artifact[]; truncated: boolean };

  interface Change {
    at: string;
    caller: string;
    action: string;
    name: string;
    job?: string;
    details: {
      version?: number;
      alias?: string;
      to?: Route;
      type?: string;
      priority?: number;
      dataset?: string;
      uri?: string;
      labels?: number;
      workers?: number;
      cron?: string;
      timeZone?: string;
      settings?: { percent: number; retentionDays: number };
      rule?: RetentionRule;
    };
  }

  interface RetentionRule {
    versions?: { olderThanDays: number; keepLast?: number; idleDays?: number; models?: string[]; except?: string[] };
    jobs?: { olderThanDays: number; keepLast?: number };
    changes?: { olderThanDays: number };
  }

  interface RetentionReport {
    dryRun: boolean;
    counts: { versions: number; jobs: number; changes: number; kept: number };
    versions: string[];
    jobs: string[];
    kept: { version?: string; job?: string; reason: string }[];
  }
}
