// Which rows a model is judged on.

import { div, fill } from "../ui/dom.js";
import { field, input, numberInput, offer, select, textOf } from "../ui/fields.js";

/** @param {string[]} datasets */
export function validationSection(datasets) {
  const way = select([
    ["share", "A random share"],
    ["where", "Rows that match"],
    ["dataset", "Another dataset"],
    ["none", "Nothing"],
  ]);
  const share = numberInput(10, { max: "99" });
  const groupBy = select([]);
  const where = input({ required: true, placeholder: "year(pickup) = 2016" });
  const other = select(datasets);
  const test = select([["", "None"], ...datasets]);
  const random = () => ({
    fraction: share.value ? share.valueAsNumber / 100 : undefined,
    groupBy: groupBy.value || undefined,
  });
  /** @type {Record<string, Section>} */
  const ways = {
    share: {
      view: [field("Percent held out", share), field("Keep together by", groupBy, "Such as a customer's rows")],
      read: () => (share.value || groupBy.value ? { validation: random() } : {}),
    },
    where: { view: field("Condition", where), read: () => ({ validation: { where: textOf(where) } }) },
    dataset: { view: field("Validation dataset", other), read: () => ({ validation: { dataset: other.value } }) },
    none: { view: null, read: () => ({ validation: { fraction: 0 } }) },
  };
  const settings = div("contents", ways[way.value]?.view);
  way.onchange = () => fill(settings, ways[way.value]?.view);
  return {
    view: [field("Validate on", way), settings, field("Test dataset", test, "Measured once, at the end")],

    /** @param {Api.Column[]} columns */
    show: (columns) => offer(groupBy, [["", "Nothing"], ...columns.map(({ name }) => name)]),

    read: () => ({ ...ways[way.value]?.read(), test: test.value ? { dataset: test.value } : undefined }),
  };
}
