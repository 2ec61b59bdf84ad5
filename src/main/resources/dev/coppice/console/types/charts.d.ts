declare const Chart: typeof import("chart.js").Chart;

/** What the functions of charts/ take. */
declare namespace Plot {
  type Point = [x: number, y: number];
  type Cell = string | number | undefined;

  interface Axis {
    title: string;
    min?: number;
    max?: number;
    /** `time` is in milliseconds since 1970, `share` shows as a percentage, and `count` has whole ticks. */
    kind?: "time" | "share" | "count";
  }

  /** What a plot shows, as its table and its CSV have it. */
  type Data = { columns: Axis[]; rows: Cell[][] };

  /** The page's colours and font at the moment of drawing. */
  interface Theme {
    text: string;
    muted: string;
    line: string;
    surface: string;
    font: string;
    series(index: number, opacity?: number): string;
  }

  type Config = import("chart.js").ChartConfiguration<"line" | "bar" | "scatter", unknown[], string>;

  interface Line {
    name: string;
    /** After x and y come the values of the chart's `more`. A y that is NaN leaves a gap. */
    points: [x: number, y: number, ...more: Cell[]][];
    /** A shaded range around the line, with an entry for each point. */
    band?: [low: number, high: number][];
    /** The index of its colour; by default its own. */
    colour?: number;
  }

  interface Bars {
    name: string;
    values: (number | undefined)[];
    colour?: number;
  }
}
