// What a canary's rule makes of its evidence, in words.

import { h } from "../ui/dom.js";
import { NONE, number, percent, plural } from "../ui/format.js";
import { badge, notice } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @param {Api.RuleCheck} check */
const isShare = ({ name }) => name === "errors" || name === "slow";

/**
 * @param {Api.RuleCheck} check
 * @param {number | undefined} figure
 */
const shown = (check, figure) => (isShare(check) ? percent(figure) : number(figure, 3));

/** @param {Api.RuleCheck} check */
const failed = ({ lower, limit }) => lower !== undefined && lower > limit;

/** @param {Api.RuleCheck} check */
const passed = ({ upper, limit }) => upper !== undefined && upper < limit;

/** @param {Api.RuleCheck} check */
function evidence(check) {
  const { lower, upper } = check;
  if (lower === undefined || upper === undefined) {
    return isShare(check)
      ? "Both versions need requests first."
      : "Each version needs labels for 100 requests, or routing keys, first.";
  }
  const [low, high] = [lower, upper].map((end) => shown(check, Math.abs(end)));
  if (lower > 0) {
    return `The canary is worse, by ${low} to ${high}.`;
  }
  return upper < 0
    ? `The canary is better, by ${high} to ${low}.`
    : `The canary is between ${low} better and ${high} worse.`;
}

/**
 * @param {Api.CanaryRule} rule
 * @param {Api.RuleCheck} check
 */
const subject = ({ slowMs }, { name }) =>
  name === "errors" ? "Failed requests" : name === "slow" ? `Answers over ${number(slowMs)} ms` : name;

/**
 * @param {Api.CanaryRule} rule
 * @param {Api.RuleStatus} status
 */
function sentence(rule, { verdict, reason, checks }) {
  if (verdict !== "wait") {
    return verdict === "promote"
      ? notice("good", "The canary has passed every check, and is about to be promoted.")
      : notice("bad", "The canary is surely worse than the rule allows, and is about to be rolled back.");
  }
  if (!checks.every(passed)) {
    const open = checks.filter((check) => !passed(check)).map((check) => subject(rule, check).toLowerCase());
    const rest = reason.split(". ").slice(1).join(". ");
    return notice("busy", `The rule is waiting for more evidence on: ${open.join(", ")}. ${rest}`.trim());
  }
  const minutes = plural(rule.promoteAfterMinutes ?? 0, "minute");
  return notice("good", reason.replace("'promoteAfterMinutes' have not passed", `it has to run for ${minutes} first`));
}

/**
 * @param {string} alias
 * @param {Api.CanaryRule} rule
 * @param {Api.RuleStatus} status
 */
export function verdictOf(alias, rule, status) {
  /** @type {(check: Api.RuleCheck, figure: number | undefined, samples: number) => Child} */
  const measured = (check, figure, samples) =>
    figure === undefined ? NONE : [shown(check, figure), h("small", {}, ` of ${number(samples)}`)];
  /** @param {Api.RuleCheck} check */
  const outcome = (check) =>
    failed(check) ? badge("failed", "bad") : passed(check) ? badge("passed", "good") : badge("open", "busy");
  return [
    sentence(rule, status),
    table(`Checks of ${alias}`, status.checks, [
      ["Check", (check) => subject(rule, check)],
      ["Outcome", outcome],
      ["Main", (check) => measured(check, check.main, check.mainSamples), "num"],
      ["Canary", (check) => measured(check, check.canary, check.canarySamples), "num"],
      ["May be worse by", (check) => shown(check, check.limit), "num"],
      [`With ${number(100 * (rule.confidence ?? 0.95), 6)}% confidence`, evidence, "sentence"],
    ]),
  ];
}
