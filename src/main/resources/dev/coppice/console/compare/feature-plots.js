// Plots of what each feature does to the versions' predictions.

import { barChart } from "../charts/bars.js";
import { dotChart } from "../charts/dots.js";
import { lineChart } from "../charts/lines.js";
import { number, plural } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { linesOf } from "./fit-plots.js";
import { nameOf } from "./verdict.js";

const MOST_FEATURES = 12;
const MOST_CATEGORIES = 20;
const KINDS = { Low: 2, Middle: 3, High: 1, Category: 0, Missing: 4 };

/**
 * Bars of each version that has some, by name.
 * @param {Api.Evaluation[]} versions
 * @param {(version: Api.Evaluation) => [string, number | undefined][] | undefined} entriesOf
 */
function barsOf(versions, entriesOf) {
  const each = versions
    .map((version, colour) => ({ name: nameOf(version), colour, sizes: new Map(entriesOf(version)) }))
    .filter(({ sizes }) => sizes.size);
  return {
    names: [...new Set(each.flatMap(({ sizes }) => [...sizes.keys()]))],
    /** @param {string[]} names */
    seriesOf: (names) => each.map(({ sizes, ...bars }) => ({ ...bars, values: names.map((name) => sizes.get(name)) })),
    /** @param {string} name */
    greatest: (name) => Math.max(...each.map(({ sizes }) => sizes.get(name) ?? 0)),
  };
}

/**
 * @param {Api.ShapGroup} group
 * @param {number} place among the feature's ranges, from 0 to 1
 */
function describe({ kind, from, to, category = "" }, place) {
  switch (kind) {
    case "range":
      return {
        text: from === to ? number(from, 6) : `${number(from, 6)} to ${number(to, 6)}`,
        kind: place < 0.34 ? "Low" : place > 0.66 ? "High" : "Middle",
      };
    case "missing":
      return { text: "(missing)", kind: "Missing" };
    default:
      return { text: kind === "other" ? "(other categories)" : category, kind: "Category" };
  }
}

/**
 * @param {Api.Evaluation} version
 * @param {number} output
 * @param {string | undefined} name of the class
 */
function directionCard(version, output, name) {
  const dots = (version.shap?.features ?? []).flatMap(({ feature, groups = [] }) => {
    const ranges = groups.filter(({ kind }) => kind === "range").length;
    return groups.map((group, i) => ({
      name: feature,
      at: group.mean[output] ?? NaN,
      rows: group.rows,
      ...describe(group, i / (ranges - 1)),
    }));
  });
  const label = `SHAP summary of ${nameOf(version)}`;
  const effect = name === undefined ? "raises the prediction" : ["makes ", datum(name), " likelier"];
  return (
    dots.length > 0 &&
    card(label, dotChart({ label, of: "Feature", x: { title: "Mean SHAP value" }, kinds: KINDS, dots }), {
      about: ["A dot is the rows with like values of a feature. Right of zero, that value ", effect, "."],
    })
  );
}

/**
 * @param {Api.Evaluation[]} versions
 * @param {number} output
 * @param {string | undefined} name of the class
 */
export function shapCards(versions, output, name) {
  const bars = barsOf(versions, ({ shap }) => shap?.features.map(({ feature, meanAbs }) => [feature, meanAbs]));
  const names = bars.names.toSorted((a, b) => bars.greatest(b) - bars.greatest(a));
  const rows = versions.find(({ shap }) => shap)?.shap?.rows;
  const label = "Importance by SHAP value";
  const size = { title: "Mean absolute SHAP value" };
  const cut = names.length > MOST_FEATURES && ` The plot has the first ${MOST_FEATURES} of ${number(names.length)}.`;
  return (
    rows !== undefined && [
      card(label, barChart({ label, of: "Feature", names, size, series: bars.seriesOf(names), most: MOST_FEATURES }), {
        about: [`How far each feature moves a prediction's margin on average, in ${plural(rows, "row")}.`, cut],
      }),
      versions.map((version) => directionCard(version, output, name)),
    ]
  );
}

/**
 * A feature that is a number to one version and a category to another gets two plots.
 * @param {Api.EvaluateResult} result
 * @param {number} output
 * @param {string | undefined} name of the class
 */
export function dependenceCards({ versions, label: target }, output, name) {
  const features = new Set(
    versions.flatMap(({ partialDependence = [] }) => partialDependence.map((one) => one.feature)),
  );
  /** @type {Plot.Axis} */
  const size =
    name === undefined
      ? { title: `Mean predicted ${target}` }
      : { title: `Mean probability of ${name}`, kind: "share" };
  return [...features].map((feature) => {
    /** @param {Api.Evaluation} version */
    const points = ({ partialDependence }) => partialDependence?.find((one) => one.feature === feature)?.points ?? [];
    const series = linesOf(versions, (one) =>
      points(one).flatMap(({ value, mean }) =>
        value === undefined ? [] : [/** @type {Plot.Point} */ ([value, mean[output] ?? NaN])],
      ),
    );
    const { names, seriesOf } = barsOf(versions, (one) =>
      points(one).flatMap(({ category, mean }) =>
        category === undefined ? [] : [/** @type {[string, number | undefined]} */ ([category, mean[output]])],
      ),
    );
    const label = `Partial dependence on ${feature}`;
    const charts = [
      series.length > 0 && lineChart({ label, of: "Version", x: { title: feature }, y: size, series }),
      names.length > 0 &&
        barChart({
          label: `${label}, by category`,
          of: feature,
          names,
          size,
          series: seriesOf(names),
          most: MOST_CATEGORIES,
        }),
    ];
    const having = versions.filter((one) => points(one).length).map(nameOf);
    const only =
      having.length < versions.length &&
      ` Only ${having.join(" and ")} ${having.length > 1 ? "have" : "has"} this feature.`;
    const about = ["The mean prediction if every row had this value.", only];
    return having.length > 0 && card(["Partial dependence on ", datum(feature)], charts, { about });
  });
}
