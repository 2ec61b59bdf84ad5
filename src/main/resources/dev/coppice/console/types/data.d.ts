/** The parts of openapi/openapi.yaml that the console reads: here, datasets and the pool. */
declare namespace Api {
  type Value = string | number | bigint | boolean | null;
  type Row = Record<string, Value>;
  type Device = "cpu" | "cuda";
  type Page<T> = { items: T[]; next?: string | null };
  type Problem = { title: string; code: string; detail: string };
  type Column = { name: string; type: "boolean" | "integer" | "double" | "string" | "timestamp" | "unsupported" };

  interface Dataset {
    name: string;
    format: string;
    files: number;
    bytes: number;
    rows: number;
    rowsExact: boolean;
    columns: Column[];
    warnings: string[];
    origin: string;
    updatedAt: string;
  }

  interface ColumnProfile extends Column {
    count: number;
    nulls: number;
    infinite?: number;
    min?: Value;
    max?: Value;
    mean?: Value;
    deviation?: number;
    quantiles?: Record<string, Value>;
    distinct: number;
    top: { value: Value; count: number }[];
    histogram?: { edges: Value[]; counts: number[] };
    approximate: string[];
  }

  interface Worker {
    id: string;
    host: string;
    cores: number;
    memoryBytes: number;
    gpu: { uuid: string; name: string; memoryBytes: number } | null;
    gpuProblem?: string;
  }

  type Machine = { name: string; state: string; detail?: string };

  interface Pool {
    master: string;
    size: number;
    minWorkers?: number;
    maxWorkers: number;
    workers: Worker[];
    machines?: Machine[];
    problem?: string;
  }
}
