// Which columns will be features, as the service's dry run tells, with a box to overrule it for each.

import { div, fill, h, span } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, input } from "../ui/fields.js";
import { number, plural } from "../ui/format.js";
import { rowButton } from "../ui/parts.js";
import { datum } from "../ui/table.js";

/**
 * The service's reason, in terms of the boxes and not of the request's fields.
 * @param {Api.LeftOutColumn} column
 */
const reasonOf = ({ name, reason }) =>
  reason
    .replace(`Column '${name}' was left out:`, "Left out:")
    .replace(`Column '${name}'`, "It")
    .replace(", and was left out", "")
    .replace(/^It is (in 'exclude'|not in 'features')\.$/, "You left it out.")
    .replace("Name it in 'features'", "Tick it")
    .replace("name it in 'features'", "tick it");

/**
 * @param {Doc} values the form's
 * @param {(key: string, value: unknown) => void} store
 */
export function featureList(values, store) {
  const summary = h("p", { role: "status" });
  const list = div("fields checklist scroller features");
  const reset = rowButton("Reset", "the features to the service's choice", () => choose(undefined, undefined));
  const none = rowButton("Untick all", "of the features", () => {
    boxes.forEach(({ box }) => (box.checked = false));
    choose([], undefined);
  });
  /** @type {Map<string, {box: HTMLInputElement, note: HTMLElement, view: HTMLElement}>} */
  const boxes = new Map();
  /** The columns that the service leaves out unless they are named. */
  const ruledOut = new Set();
  const view = gives(
    h(
      "fieldset",
      { ariaLabel: "Features" },
      div("stack", div("actions spread", summary, div("actions", reset, none)), list),
    ),
    "/features",
    "/exclude",
  );

  /**
   * @param {string[] | undefined} features
   * @param {string[] | undefined} exclude
   */
  function choose(features, exclude) {
    store("features", features);
    store("exclude", exclude?.length ? exclude : undefined);
    reset.hidden = !values.features && !values.exclude;
    if (reset.hidden && document.activeElement === reset) {
      none.focus();
    }
  }

  /**
   * It names what to leave out while it can, so that columns which steps add later are features too.
   * @param {string} name
   * @param {boolean} wanted
   */
  function toggle(name, wanted) {
    /** @type {string[]} */
    const excluded = values.exclude ?? [];
    if (values.features || (wanted && (ruledOut.has(name) || !excluded.includes(name)))) {
      choose(
        [...boxes].flatMap(([column, { box }]) => (box.checked ? [column] : [])),
        undefined,
      );
    } else {
      choose(undefined, wanted ? excluded.filter((other) => other !== name) : [...excluded, name]);
    }
  }

  /** @param {Api.Column[]} columns */
  function offer(columns) {
    const names = new Set(columns.map(({ name }) => name));
    [...boxes].filter(([name]) => !names.has(name)).forEach(([name, { view }]) => (view.remove(), boxes.delete(name)));
    columns.forEach(({ name }, i) => {
      let entry = boxes.get(name);
      if (!entry) {
        const checked = values.features ? values.features.includes(name) : !values.exclude?.includes(name);
        const box = input({ type: "checkbox", checked });
        box.onchange = () => toggle(name, box.checked);
        const note = span("");
        boxes.set(name, (entry = { box, note, view: choice(box, datum(name), note) }));
      }
      // Moving the box that has the focus would take that from it.
      list.children[i] === entry.view || list.insertBefore(entry.view, list.children[i] ?? null);
    });
    none.hidden = !columns.length;
    reset.hidden = !values.features && !values.exclude;
  }

  return {
    view,

    /**
     * While the service has not said.
     * @param {string} text
     * @param {Api.Column[]} columns
     */
    say(text, columns) {
      view.ariaBusy = null;
      fill(summary, text);
      offer(columns);
      for (const { name, type } of columns) {
        const { box, note } = boxes.get(name) ?? {};
        if (box && note) {
          box.disabled = name === values.label && values.algorithm !== "kmeans";
          box.checked &&= !box.disabled;
          note.hasChildNodes() || fill(note, type);
        }
      }
    },

    /**
     * @param {Api.PlannedFeatures} planned
     * @param {Api.Column[]} columns in their order
     */
    show({ features, leftOut, exact }, columns) {
      const places = new Map(columns.map(({ name }, i) => [name, i]));
      /** @param {Api.Column} column */
      const place = ({ name }) => places.get(name) ?? columns.length;
      const all = [...features, ...leftOut].sort((a, b) => place(a) - place(b));
      offer(all);
      for (const column of all) {
        const { box, note } = boxes.get(column.name) ?? {};
        if (box && note) {
          const left = "cause" in column ? column : undefined;
          Object.assign(box, { checked: !left, disabled: left?.cause === "role" || column.type === "unsupported" });
          left?.cause === "rule" && ruledOut.add(column.name);
          const kind = "categorical" in column && column.categorical ? "categories" : "a number";
          fill(note, left ? reasonOf(left) : `${column.type}, as ${kind}`);
        }
      }
      view.ariaBusy = null;
      fill(summary, [
        h("strong", {}, `The model learns from ${number(features.length)} of ${plural(all.length, "column")}.`),
        values.features && " You chose them one by one, so a column that a step adds stays out until you tick it.",
        !exact && " Categories were counted on a sample, so the job may judge an id otherwise.",
      ]);
    },
  };
}
