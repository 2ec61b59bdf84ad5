// What the job would do to the model of its name, and to the rows without a label.

import { path } from "../api/http.js";
import { h } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { link, notice } from "../ui/parts.js";

/**
 * @param {Doc} train the training request
 * @param {Api.ModelSummary | undefined} model the one that has its name
 */
export function modelOutlook({ model: name, promote }, model) {
  const alias = promote?.alias;
  if (!model) {
    const aliases = alias && alias !== "default" ? `the aliases default and ${alias}` : "the alias default";
    return h(
      "p",
      { className: "about" },
      `${name} is a new model. Its first version gets ${aliases}, and can answer at once.`,
    );
  }
  const aliases = Object.entries(model.aliases);
  const moved = aliases.find(([other]) => other === alias)?.[1];
  const condition = promote?.metric ? `, if that is no worse in ${promote.metric}` : "";
  const staying = aliases
    .filter(([other]) => other !== alias)
    .map(([other, version]) => `${other} stays at version ${version}`);
  return notice(
    moved ? "warn" : "busy",
    h(
      "span",
      {},
      "The model ",
      link(name, path`#/models/${name}@latest`),
      ` exists, with ${plural(model.versions, "version")}. This job adds another, and replaces none.`,
      moved
        ? ` The alias ${alias} and its live traffic move from version ${moved} to the new one${condition}.`
        : alias && ` The new alias ${alias} will point at it.`,
      staying.length > 0 && ` The alias ${staying.join(", and ")}.`,
      !alias && " To put the new version live, promote it under More options, or move an alias later.",
    ),
  );
}

/**
 * @param {Api.Preview} preview whose last step drops the rows without a label
 * @param {Doc} values the form's
 */
export function missingLabels({ steps, sample }, { label, onMissingLabel }) {
  const { rowsIn = 0, rowsOut = 0 } = steps.at(-1) ?? {};
  const share = `${number(rowsIn - rowsOut)} of ${plural(rowsIn, "row")}${sample.whole ? "" : " of a sample"}`;
  const outcome = onMissingLabel
    ? "The job drops such rows."
    : "That fails the job, unless you choose “Drop the row” or fill them in a step.";
  return rowsOut < rowsIn && notice(onMissingLabel ? "busy" : "warn", `${label} is missing in ${share}. ${outcome}`);
}
