/** The parts of openapi/openapi.yaml that the forms and results of score and evaluate jobs read. */
declare namespace Api {
  type JobOutput = { dataset: string; format?: string; uri?: string; connection?: string; perFile?: boolean };

  interface ModelJobRequest {
    dataset: string;
    model?: string;
    models?: string[];
    label?: string;
    keep?: string[];
    explain?: boolean | { top: number };
    output?: JobOutput;
    metrics?: string[];
    segments?: string[];
    partialDependence?: { features: string[]; points?: number; rows?: number };
    shap?: { rows?: number };
    device?: string;
    workers?: number;
    timeoutSeconds?: number;
    priority?: number;
    after?: string[];
    tags?: Record<string, string>;
  }

  interface ComparedVersion {
    model: string;
    version: number;
    metrics: Record<string, number>;
    differences?: Record<string, { difference: number; low?: number; high?: number }>;
  }

  interface ShapGroup {
    kind: "range" | "category" | "other" | "missing";
    from?: number;
    to?: number;
    category?: string;
    rows: number;
    mean: number[];
  }

  type RocPoint = { threshold: number; falsePositiveRate: number; recall: number; precision: number };

  interface Evaluation extends ComparedVersion {
    trainedOnDataset?: boolean;
    calibration?: { error: number; bins: { rows: number; predicted: number; observed: number }[] };
    lift?: { label: string; points: { top: number; lift: number }[] }[];
    roc?: { label: string; points: RocPoint[] }[];
    residuals?: {
      quantiles: { quantile: number; value: number }[];
      byPrediction: { rows: number; predicted: number; residual: number; rmse: number }[];
    };
    partialDependence?: { feature: string; points: { value?: number; category?: string; mean: number[] }[] }[];
    shap?: { rows: number; features: { feature: string; meanAbs: number; groups?: ShapGroup[] }[] };
  }

  interface EvaluateResult extends Result {
    dataset: string;
    label: string;
    classes?: string[];
    confidence: number;
    rows: { read: number; measured: number };
    versions: Evaluation[];
    segments: { column: string; value: string | null; rows: { measured: number }; versions: ComparedVersion[] }[];
  }
}
