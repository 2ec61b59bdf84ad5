import { bytes, number, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { datasetLink } from "../ui/navigation.js";
import { button, empty, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { registerDataset, uploadDataset } from "./add.js";

/** @param {Api.Dataset} dataset */
export const rowCount = ({ rows, rowsExact }) => `${rowsExact ? "" : "≈ "}${number(rows)}`;

/** @type {Record<string, string>} */
const FORMATS = { csv: "CSV", parquet: "Parquet", jsonl: "JSON Lines", arrow: "Arrow" };

/** @type {import("../ui/fields.js").Options} */
const ORIGINS = [
  ["upload", "Uploaded"],
  ["uris", "Registered"],
  ["job", "Written by a job"],
  ["log", "Prediction log"],
];

/** @param {Api.Dataset} dataset */
export const formatName = ({ format }) => FORMATS[format] ?? format;

/** @param {AbortSignal} signal */
export function datasetsPage(signal) {
  const header = pageHeader(
    "Datasets",
    "Tables to train on: uploaded, or registered where they lie.",
    needs(
      "write",
      button("Register files", () => registerDataset()),
    ),
    needs(
      "write",
      button("Upload a file", () => uploadDataset(), "primary"),
    ),
  );
  const list = pagedList({
    label: "Datasets",
    route: "datasets",
    sort: "-updatedAt",
    filters: [
      { name: "origin", label: "Origin", options: ORIGINS },
      { name: "format", label: "Format", options: Object.entries(FORMATS) },
      { name: "since", label: "Updated since", type: "date" },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Dataset>[]} */ ([
      ["Name", ({ name }) => datasetLink(name), "", "name"],
      ["Format", formatName],
      ["Rows", rowCount, "num", "-rows"],
      ["Columns", ({ columns }) => number(columns.length), "num"],
      ["Files", ({ files }) => number(files), "num"],
      ["Size", (dataset) => bytes(dataset.bytes), "num", "-bytes"],
      ["Updated", ({ updatedAt }) => time(updatedAt), "num", "-updatedAt"],
    ]),
    empty: empty(
      "No datasets yet",
      "Upload a file, or register files in Azure, Google Cloud, S3 or a folder of the service.",
    ),
    signal,
  });
  return [header, list.view];
}
