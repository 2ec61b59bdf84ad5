// Where a version, a dataset, a pipeline or a job came from, and what was made of it.

import { get, path, withQuery } from "../api/http.js";
import { div, h } from "../ui/dom.js";
import { card, empty, link, notice, pageHeader } from "../ui/parts.js";
import { artifactNode, flow } from "./flow.js";

const MOST_JOBS = 100;

/** @typedef {"models" | "datasets" | "pipelines" | "jobs"} Kind */

/**
 * @param {Kind} kind
 * @param {string} reference
 */
export const lineageLink = (kind, reference) => link("Lineage", path`#/lineage/${kind}/${reference}`, "button");

/**
 * @param {Kind} kind
 * @param {string} reference
 * @param {AbortSignal} signal
 * @param {string} [snapshot] of a dataset; by default all that its name has had
 */
export async function lineageOf(kind, reference, signal, snapshot) {
  /** @type {(direction: string) => Promise<Api.Lineage>} */
  const read = (direction) =>
    get(withQuery(path`${kind}/${reference}/lineage`, { direction, snapshot, limit: MOST_JOBS }), signal);
  const [up, down] = await Promise.all([read("upstream"), read("downstream")]);
  const [name = ""] = reference.split("@");
  const filter = kind !== "jobs" && withQuery("#/jobs", { [kind.slice(0, -1)]: kind === "models" ? reference : name });
  /** @param {Api.Lineage} lineage */
  const cut = ({ truncated }) =>
    truncated &&
    notice(
      "warn",
      `These are the nearest ${MOST_JOBS} jobs.`,
      filter && kind !== "pipelines" && link("List its jobs", filter),
    );

  const sources = up.artifacts.filter(({ id, origin }) => up.roots.includes(id) && origin !== "job").slice(0, 12);
  const later = down.jobs.filter(({ id }) => kind !== "jobs" || id !== reference);
  return [
    card(
      "Where it came from",
      [
        sources.length > 0 &&
          div(
            "tiles",
            sources.map((artifact) => artifactNode(artifact, up.roots)),
          ),
        up.jobs.length > 0 && flow("Where it came from", up.jobs, up),
        cut(up),
      ],
      { about: up.jobs.length ? "Each line is a job, the oldest first." : "No job here made it." },
    ),
    card("What was made of it", [later.length > 0 && flow("What was made of it", later, down), cut(down)], {
      about: !later.length && (kind === "jobs" ? "No later job has used what it made." : "No job has used it."),
    }),
    h("p", {}, link("Who changed it", withQuery("#/changes", { name }))),
  ];
}

/** @param {Visit} visit at `#/lineage/KIND/REFERENCE` */
export async function lineagePage({ name, tab: reference, query, signal }) {
  const kind = /** @type {Kind[]} */ (["models", "datasets", "pipelines", "jobs"]).find((known) => known === name);
  if (!kind || !reference) {
    return [pageHeader("Lineage"), empty("Nothing is chosen", "Open it from a model, a dataset, a pipeline or a job.")];
  }
  const snapshot = query.get("snapshot") ?? undefined;
  const subject = `${kind.slice(0, -1)} ${reference}`;
  return [
    pageHeader(`Lineage of the ${subject}`.replace("the job", "job"), snapshot && `Its snapshot ${snapshot}.`),
    await lineageOf(kind, reference, signal, snapshot),
  ];
}
