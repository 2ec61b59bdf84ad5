/** The parts of openapi/openapi.yaml that previews, dry runs, readings and saved pipelines have. */
declare namespace Api {
  type PreviewedStep = { type: string; rowsIn: number; rowsOut: number; estimatedRows?: number; approximate?: string };
  type DroppedRows = { step: number; type: string; rows: number };

  interface Preview {
    columns: Column[];
    rows: Row[];
    sample: { rows: number; datasetRows: number; whole: boolean };
    steps: PreviewedStep[];
    warnings: string[];
  }

  type LeftOutColumn = Column & { cause: "role" | "request" | "rule"; reason: string };

  interface PlannedFeatures {
    features: (Column & { categorical: boolean })[];
    leftOut: LeftOutColumn[];
    exact: boolean;
    warnings: string[];
  }

  type DryRun = { training?: PlannedFeatures };

  interface Reading {
    options?: Doc;
    dialect?: { delimiter: string; header: boolean; encoding: string };
    columns: (Column & { source: string; doubt?: string })[];
    warnings: string[];
    rows?: Row[];
    rowsProblem?: string;
  }

  interface Pipeline {
    name: string;
    version: number;
    columns: Column[];
    steps: Doc[];
    output: Column[];
    job: string;
    dataset: string;
    createdAt: string;
  }
}
