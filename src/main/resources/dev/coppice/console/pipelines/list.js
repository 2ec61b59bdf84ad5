import { path } from "../api/http.js";
import { number, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { datasetLink, jobLink } from "../ui/navigation.js";
import { empty, link, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";

/** @param {string} reference */
export const pipelineLink = (reference, text = reference) => link(text, path`#/pipelines/${reference}`);

/**
 * What a list says of a version.
 * @type {import("../ui/table.js").Column<Api.Pipeline>[]}
 */
export const VERSION_COLUMNS = [
  ["Steps", ({ steps }) => number(steps.length), "num"],
  ["Columns", ({ columns, output }) => `${number(columns.length)} in, ${number(output.length)} out`, "num"],
  ["Fitted on", ({ dataset }) => datasetLink(dataset)],
  ["Made by", ({ job }) => jobLink(job)],
];

/** @param {AbortSignal} signal */
export function pipelinesPage(signal) {
  const header = pageHeader(
    "Pipelines",
    "Saved steps with what they learnt, to apply to other rows in just the same way.",
    needs("write", link("Prepare a dataset", "#/prepare", "button primary")),
  );
  const list = pagedList({
    label: "Pipelines",
    route: "pipelines",
    sort: "-createdAt",
    filters: [{ name: "dataset", label: "Fitted on", hint: "A dataset" }],
    columns: /** @type {import("../ui/table.js").Column<Api.Pipeline>[]} */ ([
      ["Name", ({ name }) => pipelineLink(name), "", "name"],
      ["Newest version", ({ version }) => String(version), "num"],
      ...VERSION_COLUMNS,
      ["Saved", ({ createdAt }) => time(createdAt), "num", "-createdAt"],
    ]),
    empty: empty(
      "No saved pipelines yet",
      "Add steps on the Prepare page or the Train page, and fill in “Save as the pipeline”.",
    ),
    signal,
  });
  return [header, list.view];
}
