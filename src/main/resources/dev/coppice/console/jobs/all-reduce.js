// The timings of an allReduce job.

import { bytes, device, number, plural } from "../ui/format.js";
import { card, warnings } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @param {Api.AllReduceResult} result */
export const allReduceResult = (result) => [
  warnings(result.warnings),
  card(
    `Between ${plural(result.workers, `${device(result.device)} worker`)}`,
    table("All-reduce", result.timings, [
      ["Message", (timing) => bytes(timing.bytes), "num"],
      ["Milliseconds", ({ seconds }) => number(seconds * 1e3), "num"],
      ["Bus GB/s", ({ busBytesPerSecond }) => number(busBytesPerSecond / 1e9), "num"],
    ]),
  ),
];
