import { get, path, send, withQuery } from "../api/http.js";
import { countOf } from "../api/lists.js";
import { lineageLink } from "../lineage/page.js";
import { stepList } from "../prepare/step-list.js";
import { needsWholeTable } from "../prepare/steps.js";
import { confirmThen } from "../ui/dialog.js";
import { div } from "../ui/dom.js";
import { NONE, plural, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { datasetLink, go, jobLink } from "../ui/navigation.js";
import { button, link, pageHeader, tabs } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { datum, table } from "../ui/table.js";
import { whatItLearnt } from "./learnt.js";
import { pipelineLink, VERSION_COLUMNS } from "./list.js";

/** @param {Api.Pipeline} pipeline */
function columnsTab({ columns, output }) {
  /** @param {Api.Column[]} some */
  const types = (some) => new Map(some.map(({ name, type }) => [name, type]));
  const [before, after] = [types(columns), types(output)];
  return table(
    "Columns",
    [...new Set([...before.keys(), ...after.keys()])],
    [
      ["Column", datum],
      ["Before the steps", (name) => before.get(name) ?? NONE],
      ["After them", (name) => after.get(name) ?? NONE],
    ],
  );
}

/**
 * @param {string} reference a version, or a bare name for all of them
 * @param {string} what
 * @param {string} next the page to go to
 */
const remove = (reference, what, next) =>
  confirmThen(
    `Delete ${what}?`,
    "The steps and what they learnt are lost, and a job or a schedule that names them will be refused. " +
      "Models keep their own copy, and datasets that were written stay.",
    "Delete",
    () => send("DELETE", path`pipelines/${reference}`).then(() => go(next)),
  );

/**
 * @param {string} asked a name, or a version as in `name@3`
 * @param {string | undefined} tab
 * @param {AbortSignal} signal
 */
export async function pipelinePage(asked, tab, signal) {
  /** @type {Api.Pipeline} */
  const pipeline = await get(path`pipelines/${asked}`, signal);
  const { name, version, steps, dataset } = pipeline;
  const reference = `${name}@${version}`;
  const versions = await countOf(path`pipelines/${name}/versions`, signal);
  const trains = !steps.some(needsWholeTable);
  /** @type {(text: string, page: string, className: string) => HTMLElement} */
  const use = (text, page, className) =>
    needs("write", link(text, withQuery(path`#/${page}/${dataset}`, { pipeline: reference }), className));
  const removeOne = () => remove(reference, reference, versions > 1 ? path`#/pipelines/${name}` : "#/pipelines");
  const removeAll = () => remove(name, `all ${plural(versions, "version")} of ${name}`, "#/pipelines");
  const parts = {
    Steps: () => [
      !trains && div("about", "A step needs the whole table, so this pipeline serves transforms, and not training."),
      steps.length ? stepList(steps, (_, i) => whatItLearnt(pipeline, i, signal)) : div("about", "It has no steps."),
    ],
    Columns: () => columnsTab(pipeline),
    Versions: () => [
      pagedList({
        label: "Versions",
        route: path`pipelines/${name}/versions`,
        sort: "-version",
        search: "Number or dataset",
        columns: /** @type {import("../ui/table.js").Column<Api.Pipeline>[]} */ ([
          ["Version", (one) => pipelineLink(`${name}@${one.version}`), "", "-version"],
          ...VERSION_COLUMNS,
          ["Saved", ({ createdAt }) => time(createdAt), "num"],
        ]),
        empty: null,
        signal,
      }).view,
      versions > 1 && div("actions", needs("write", button("Delete all versions", removeAll, "bad"))),
    ],
  };
  return [
    pageHeader(
      reference,
      [
        "A saved pipeline, fitted on ",
        datasetLink(dataset),
        " by ",
        jobLink(pipeline.job),
        ` on ${time(pipeline.createdAt)}`,
      ],
      needs("write", button("Delete", removeOne, "bad")),
      lineageLink("pipelines", reference),
      use("Use in a transform", "prepare", trains ? "button" : "button primary"),
      trains && use("Use in training", "train", "button primary"),
    ),
    tabs(path`#/pipelines/${reference}`, parts, tab),
  ];
}
