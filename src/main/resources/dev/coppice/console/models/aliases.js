// A model's aliases: where each points, its traffic and its history.

import { get, path, send } from "../api/http.js";
import { confirmThen } from "../ui/dialog.js";
import { div, fill } from "../ui/dom.js";
import { time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { jobLink } from "../ui/navigation.js";
import { button, card, empty, fold, rowButton, warnings } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { moveAlias } from "./move-alias.js";
import { trafficOf } from "./traffic.js";
import { versionsAndAliases } from "./versions.js";

const CAUSES = {
  first: "The first version",
  request: "A request",
  job: "A job",
  rollback: "A rollback",
  rule: "The canary's rule",
  earlier: "Not recorded",
};

/** @param {Api.Routing} routing */
const describe = ({ version, canary, shadow }) =>
  [
    `Version ${version}`,
    canary && `, with ${canary.percent}% to version ${canary.version}`,
    shadow && `, shadowed by version ${shadow.version}`,
  ].join("");

/**
 * @param {Api.Alias} alias
 * @param {AbortSignal} signal
 */
async function withDetails(alias, signal) {
  const route = path`models/${alias.model}/aliases/${alias.alias}`;
  /** @type {[Api.Traffic, Api.Page<Api.Move>]} */
  const [traffic, history] = await Promise.all([
    get(`${route}/traffic`, signal),
    get(`${route}/history?limit=20`, signal),
  ]);
  return { alias, route, traffic, moves: history.items };
}

/**
 * @param {Awaited<ReturnType<typeof withDetails>>} details
 * @param {() => unknown} move
 * @param {() => Promise<void>} refresh
 */
function aliasCard({ alias, route, traffic, moves }, move, refresh) {
  const name = alias.alias;
  const rollBack = () =>
    confirmThen(
      `Roll back ${name}?`,
      "It returns to what it served before, with no canary or shadow.",
      "Roll back",
      () => send("POST", `${route}/rollback?from=${alias.move}`).then(refresh),
    );
  const remove = () =>
    confirmThen(`Delete the alias ${name}?`, "Callers that name it get errors. Its versions stay.", "Delete", () =>
      send("DELETE", route).then(refresh),
    );
  const history = table(`History of ${name}`, moves, [
    ["When", ({ movedAt }) => time(movedAt)],
    ["Pointed at", describe],
    ["Cause", ({ cause, job }) => (job ? jobLink(job) : CAUSES[cause])],
  ]);
  return card(name, [trafficOf(alias, traffic), Object.assign(fold("History", history), { id: `history-${name}` })], {
    about: describe(alias) + (alias.movedAt ? `, since ${time(alias.movedAt)}` : ""),
    actions: [
      rowButton("Delete", name, remove, "bad"),
      moves.length > 1 && rowButton("Roll back", name, rollBack),
      rowButton("Move", name, move),
    ],
  });
}

/**
 * @param {string} model
 * @param {AbortSignal} signal
 */
export async function aliasesTab(model, signal) {
  const cautions = div("stack");
  async function read() {
    const { versions, aliases } = await versionsAndAliases(model, signal);
    return { versions, aliases: await Promise.all(aliases.map((alias) => withDetails(alias, signal))) };
  }
  const cards = await poll(signal, 3, read, ({ aliases, versions }, refresh) => {
    /** @param {Api.Alias} [alias] */
    const move = (alias) =>
      moveAlias(model, versions, alias, (moved) => {
        fill(cautions, warnings(moved.warnings ?? []));
        return refresh();
      });
    const add = button("Add an alias", () => move());
    return aliases.length
      ? [aliases.map((details) => aliasCard(details, () => move(details.alias), refresh)), div("actions", add)]
      : empty("No aliases", "An alias is a name that callers use, and that moves from version to version.", add);
  });
  return [cautions, cards];
}
