// A model's aliases: where each points, its traffic, its rule's verdict and its history.

import { get, getAll, path, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { plural, time } from "../ui/format.js";
import { messageOf, poll } from "../ui/live.js";
import { jobLink } from "../ui/navigation.js";
import { button, card, empty, facts, fold, link, notice, rowButton, warnings } from "../ui/parts.js";
import { newestVersions } from "../ui/picker.js";
import { needs } from "../ui/roles.js";
import { table } from "../ui/table.js";
import { moveAlias } from "./move-alias.js";
import { aliasRoute, describeRoute, logAddress, trialLoss } from "./route.js";
import { trafficOf } from "./traffic.js";
import { verdictOf } from "./verdict.js";

const CAUSES = {
  first: "The first version",
  request: "A request",
  job: "A job",
  rollback: "A rollback",
  rule: "The canary's rule",
  earlier: "Not recorded",
};

/**
 * @param {Api.RoutedAlias} alias
 * @param {AbortSignal} signal
 */
async function withDetails(alias, signal) {
  /** @type {[Api.Traffic & {rule?: Api.RuleStatus}, Api.Page<Api.Move & {reason?: string}>]} */
  const [traffic, history] = await Promise.all([
    get(`${aliasRoute(alias)}/traffic?move=${alias.move}`, signal),
    get(`${aliasRoute(alias)}/history?limit=20`, signal),
  ]);
  return { alias, traffic, moves: history.items };
}

/**
 * @param {Api.RoutedAlias} alias
 * @param {number} version
 * @param {() => Promise<void>} refresh
 */
function rollBack(alias, version, refresh) {
  const route = `${aliasRoute(alias)}/rollback?from=${alias.move}`;
  const loss = trialLoss(alias);
  const content = [
    h("p", {}, `Callers of ${alias.model}@${alias.alias} get version ${version} at once.`),
    facts([
      ["Now", describeRoute(alias)],
      ["After", describeRoute({ version })],
    ]),
    loss && notice("warn", loss),
  ];
  return openDialog(`Roll back ${alias.alias}?`, content, "Roll back", () => send("POST", route).then(refresh), {
    request: () => ({ route }),
  });
}

/**
 * @param {Awaited<ReturnType<typeof withDetails>>} details
 * @param {() => Promise<void>} refresh
 */
function remove({ alias, traffic }, refresh) {
  const route = aliasRoute(alias);
  const callers =
    alias.alias === "default" ? `${alias.model} or ${alias.model}@default` : `${alias.model}@${alias.alias}`;
  const requests = traffic.versions.reduce((sum, { role, requests }) => sum + (role === "shadow" ? 0 : requests), 0);
  const loss = trialLoss(alias);
  const content = [
    h("p", {}, `Callers that name ${callers} get errors, and its history is lost. Its versions stay.`),
    facts([
      ["Now", describeRoute(alias)],
      ["Since it moved", plural(requests, "request")],
    ]),
    loss && notice("warn", loss),
    alias.log &&
      notice("warn", h("span", {}, link("Its prediction log", logAddress(alias)), " must be deleted first.")),
  ];
  return openDialog(`Delete the alias ${alias.alias}?`, content, "Delete", () => send("DELETE", route).then(refresh), {
    request: () => ({ method: "DELETE", route }),
  });
}

/**
 * @param {Awaited<ReturnType<typeof withDetails>>} details
 * @param {() => unknown} move
 * @param {() => Promise<void>} refresh
 */
function aliasCard(details, move, refresh) {
  const { alias, traffic, moves } = details;
  const { alias: name, rollbackVersion, canary } = alias;
  const history = table(`History of ${name}`, moves, [
    ["When", ({ movedAt }) => time(movedAt)],
    ["Pointed at", describeRoute],
    ["Cause", ({ cause, job, reason }) => (job ? jobLink(job) : [CAUSES[cause], reason && `. ${reason}`]), "sentence"],
  ]);
  const log = link(alias.log ? "Log and accuracy" : "Start a log", logAddress(alias), "button small");
  log.ariaLabel = `${log.textContent} of ${name}`;
  const content = [
    moves[0]?.reason && notice("busy", `The canary's rule has decided. ${moves[0].reason}`),
    trafficOf(alias, traffic),
    canary?.rule && traffic.rule && verdictOf(name, canary.rule, traffic.rule),
    Object.assign(fold("History", history), { id: `history-${name}` }),
  ];
  /** @type {(role: Role, text: string, action: () => unknown, className?: string) => Child} */
  const action = (role, text, action, className) => needs(role, rowButton(text, name, action, className));
  return card(name, content, {
    about: describeRoute(alias) + (alias.movedAt ? `, since ${time(alias.movedAt)}` : ""),
    actions: [
      action("admin", "Delete", () => remove(details, refresh), "bad"),
      log,
      rollbackVersion !== undefined && action("write", "Roll back", () => rollBack(alias, rollbackVersion, refresh)),
      action("write", "Move", move),
    ],
  });
}

/**
 * @param {Api.Model} shown
 * @param {AbortSignal} signal
 */
export async function aliasesTab(shown, signal) {
  const cautions = div("stack");
  async function read() {
    /** @type {Api.RoutedAlias[]} */
    const aliases = await getAll(path`models/${shown.model}/aliases`, signal);
    return Promise.all(aliases.map((alias) => withDetails(alias, signal)));
  }
  const cards = await poll(signal, 3, read, (aliases, refresh) => {
    /** @param {Api.RoutedAlias} [alias] */
    async function move(alias) {
      try {
        const newest = (await newestVersions("models", shown.model, "", signal)).map(({ version }) => version);
        moveAlias(shown, newest, alias, (moved) => {
          fill(cautions, warnings(moved.warnings ?? []));
          return refresh();
        });
      } catch (error) {
        fill(cautions, notice("bad", messageOf(error)));
      }
    }
    const add = needs(
      "write",
      button("Add an alias", () => move()),
    );
    return aliases.length
      ? [aliases.map((details) => aliasCard(details, () => move(details.alias), refresh)), div("actions", add)]
      : empty("No aliases", "An alias is a name that callers use, and that moves from version to version.", add);
  });
  return [cautions, cards];
}
