// Jobs as lines that read from left to right: what each read, the job, and what it made.

import { path } from "../api/http.js";
import { div, h, span } from "../ui/dom.js";
import { plural, time } from "../ui/format.js";
import { jobLink } from "../ui/navigation.js";
import { badge, link } from "../ui/parts.js";

const KINDS = { dataset: "Dataset", model: "Model", pipeline: "Pipeline" };

/** @type {Record<string, string>} */
const ROLES = { validation: "for validation", test: "for the test", continueFrom: "continued", step: "read by a step" };

/** @type {Record<string, string>} */
const ORIGINS = { upload: "uploaded", uris: "registered", log: "a prediction log", import: "imported" };

/** @param {Api.Artifact} artifact */
const referenceOf = ({ kind, name, version }) => (kind === "dataset" ? name : `${name}@${version}`);

/**
 * What is gone has no page of its own, but it still has a lineage.
 * @param {Api.Artifact} artifact
 */
function titleOf(artifact) {
  const { kind, state, version } = artifact;
  const reference = referenceOf(artifact);
  if (state === "unknown") {
    return reference;
  }
  const snapshot = kind === "dataset" ? `?snapshot=${version}` : "";
  return link(
    reference,
    state === "present" ? path`#/${kind}s/${reference}` : path`#/lineage/${kind}s/${reference}` + snapshot,
  );
}

/**
 * @param {Api.Artifact} artifact
 * @param {string[]} roots
 * @param {string} [role] what the job read it as
 */
export function artifactNode(artifact, roots, role = "") {
  const { id, kind, state, rows, origin = "", createdAt } = artifact;
  const came = ORIGINS[origin] && `${ORIGINS[origin]}${createdAt ? ` ${time(createdAt)}` : ""}`;
  const about = [KINDS[kind], ROLES[role], rows !== undefined && plural(rows, "row"), came].filter(Boolean);
  return div(
    `lineage-node ${roots.includes(id) ? "root" : ""} ${state === "present" ? "" : "gone"}`,
    span("", titleOf(artifact), state !== "present" && [" ", badge(state === "unknown" ? "not kept" : state, "warn")]),
    h("small", {}, about.join(", ")),
  );
}

/** @param {Api.LineageJob} job */
const jobNode = ({ id, type, caller, deleted, finishedAt }) =>
  div(
    "lineage-node job",
    span("", type && h("strong", {}, `${type} `), deleted ? [`Job ${id} `, badge("deleted", "warn")] : jobLink(id)),
    h("small", {}, [finishedAt && time(finishedAt), caller && `by ${caller}`].filter(Boolean).join(", ")),
  );

/** @param {string} spoken */
const arrow = (spoken) => h("span", { className: "arrow", role: "img", ariaLabel: spoken }, "→");

/**
 * The oldest job comes first, so what one line makes is read by a line below it.
 * @param {string} label
 * @param {Api.LineageJob[]} jobs
 * @param {Api.Lineage} lineage
 */
export function flow(label, jobs, { artifacts, roots }) {
  const byId = new Map(artifacts.map((artifact) => [artifact.id, artifact]));
  /** @type {(id: string, role?: string) => Child} */
  const node = (id, role) => {
    const artifact = byId.get(id);
    return artifact && artifactNode(artifact, roots, role);
  };
  const lines = jobs
    .toSorted((a, b) => Number(a.id) - Number(b.id))
    .map((job) =>
      h(
        "li",
        {},
        div(
          "stack",
          job.inputs.length ? job.inputs.map(({ artifact, role }) => node(artifact, role)) : h("small", {}, "Nothing"),
        ),
        arrow("was read by"),
        jobNode(job),
        arrow("which made"),
        div("stack", job.outputs.length ? job.outputs.map((id) => node(id)) : h("small", {}, "Only its result")),
      ),
    );
  return h("ol", { className: "lineage", ariaLabel: label }, lines);
}
