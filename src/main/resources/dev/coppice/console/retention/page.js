// The rule that removes old versions, jobs and changes. Nothing is saved or applied before its dry run has been shown.

import { get, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h, refill } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { messageOf } from "../ui/live.js";
import { button, card, facts, link, notice, pageHeader } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { needs } from "../ui/roles.js";
import { ruleFields } from "./fields.js";
import { describeRule, reportOf } from "./report.js";

const NO_RULE = "Nothing is removed.";

/** @param {Api.RetentionRule} rule */
const inWords = (rule) => describeRule(rule).join(" ") || NO_RULE;

/**
 * @param {Api.RetentionRule} rule
 * @returns {Promise<Api.RetentionReport>}
 */
const dryRun = (rule) => send("POST", "retention/dry-run", rule);

/** @param {AbortSignal} signal */
export async function retentionPage(signal) {
  /** @type {() => Promise<Api.RetentionRule>} */
  const stored = () => get("retention", signal);
  const first = await stored();
  const fields = ruleFields(first);
  const present = div("stack");
  const outcome = h("div", { className: "stack", role: "status" });

  async function apply() {
    const rule = await stored();
    const content = [
      h("p", {}, `${inWords(rule)} What is removed cannot be brought back.`),
      reportOf(await dryRun(rule)),
    ];
    async function run() {
      if (writeJson(await stored()) !== writeJson(rule)) {
        throw new Error("Someone has changed the rule meanwhile. Close this, and look at it again.");
      }
      fill(outcome, card("What was removed", reportOf(await send("POST", "retention/run"))));
    }
    await openDialog("Apply the rule now?", content, "Remove", run, { request: () => ({ route: "retention/run" }) });
  }

  /** @param {Api.RetentionRule} rule */
  function show(rule) {
    const now = button("Apply now", () => apply().catch((error) => fill(outcome, notice("bad", messageOf(error)))));
    const active = describeRule(rule).length > 0;
    refill(
      present,
      card("The present rule", h("p", {}, inWords(rule)), {
        about: active && "It is applied every ten minutes.",
        actions: active && needs("admin", now),
      }),
    );
  }

  async function save() {
    const rule = fields.read();
    const [report, before] = await Promise.all([dryRun(rule), stored()]);
    const content = [
      facts([
        ["Now", inWords(before)],
        ["After", inWords(rule)],
      ]),
      describeRule(rule).length > 0 && [
        h("p", {}, "It is applied within ten minutes, and from then on. What it removes cannot be brought back."),
        reportOf(report),
      ],
    ];
    await askFirst("Save this rule?", content, "Save the rule");
    show(await send("PUT", "retention", rule));
    fill(outcome, notice("good", "The rule is saved."));
  }

  show(first);
  const editor = form(
    fields.view,
    "Try it, then save",
    save,
    {},
    { role: "admin", request: () => ({ method: "PUT", route: "retention", body: fields.read() }) },
  );
  return [
    pageHeader("Retention", [
      "A rule that removes old versions and jobs, but never a dataset or a pipeline. Each removal is in ",
      link("the change log", "#/changes?caller=rule+retention"),
      ".",
    ]),
    present,
    outcome,
    card("Change the rule", editor, { about: "You see what it would remove before anything is saved." }),
  ];
}
