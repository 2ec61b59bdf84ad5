import { getAll } from "../api/http.js";
import { bytes, number, time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { datasetLink } from "../ui/navigation.js";
import { button, empty, pageHeader } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { registerDataset, uploadDataset } from "./add.js";

/** @param {Api.Dataset} dataset */
export const rowCount = ({ rows, rowsExact }) => `${rowsExact ? "" : "≈ "}${number(rows)}`;

/** @type {Record<string, string>} */
const FORMATS = { csv: "CSV", parquet: "Parquet", jsonl: "JSON Lines", arrow: "Arrow" };

/** @param {Api.Dataset} dataset */
export const formatName = ({ format }) => FORMATS[format] ?? format;

/** @param {AbortSignal} signal */
export async function datasetsPage(signal) {
  /** @type {() => Promise<Api.Dataset[]>} */
  const read = () => getAll("datasets", signal);
  return poll(signal, 5, read, (datasets) => {
    const names = datasets.map(({ name }) => name);
    const actions = [
      button("Register files", () => registerDataset(names)),
      button("Upload a file", () => uploadDataset(names), "primary"),
    ];
    const about = "Tables to train on: uploaded, or registered where they lie.";
    if (!datasets.length) {
      const advice = "Upload a file, or register files in Azure, Google Cloud or a folder of the service.";
      return [pageHeader("Datasets", about), empty("No datasets yet", advice, actions)];
    }
    return [
      pageHeader("Datasets", about, actions),
      table("Datasets", datasets, [
        ["Name", ({ name }) => datasetLink(name)],
        ["Format", formatName],
        ["Rows", rowCount, "num"],
        ["Columns", ({ columns }) => number(columns.length), "num"],
        ["Files", ({ files }) => number(files), "num"],
        ["Size", (dataset) => bytes(dataset.bytes), "num"],
        ["Updated", ({ updatedAt }) => time(updatedAt), "num"],
      ]),
    ];
  });
}
