// A list of the API, a page at a time. Its search, filters, order and page are in the address, under the API's names.

import { get, withQuery } from "../api/http.js";
import { div, fill, h } from "./dom.js";
import { field, input, select } from "./fields.js";
import { number } from "./format.js";
import { load, poll } from "./live.js";
import { pageQuery, setPageQuery } from "./navigation.js";
import { button, empty } from "./parts.js";
import { table } from "./table.js";

const PAGE_SIZE = 25;

/**
 * A query parameter of the list: a choice if it has options, and else text or a date.
 * @typedef {{name: string, label: string, options?: import("./fields.js").Options, type?: "date", hint?: string}} Filter
 */

/**
 * @param {Filter} filter
 * @param {string} value
 */
function filterControl({ options, type, hint = "" }, value) {
  if (!options) {
    return input({ type: type ?? "search", value, placeholder: hint });
  }
  const offered = !value || options.some((option) => [option].flat()[0] === value);
  return select([["", "Any"], ...options, ...(offered ? [] : [value])], value);
}

/**
 * @template T
 * @param {object} list
 * @param {string} list.label
 * @param {string} list.route with any filters that are fixed
 * @param {import("./table.js").Column<T>[]} list.columns a fourth item is the `sort` of a first click on its title
 * @param {string} [list.sort] the order until another is chosen
 * @param {Filter[]} [list.filters]
 * @param {string} [list.search] what the search looks at
 * @param {Child} list.empty shown in place of everything, while the list has no entry at all
 * @param {number} [list.seconds] between two reads
 * @param {AbortSignal} list.signal
 * @returns {{view: HTMLElement, refresh(): Promise<void>}}
 */
export function pagedList({
  label,
  route,
  columns,
  sort,
  filters = [],
  search = "Name",
  empty: none,
  seconds = 5,
  signal,
}) {
  const start = pageQuery();
  const controls = [{ name: "q", label: "Search", hint: search }, ...filters].map((filter) => ({
    ...filter,
    control: filterControl(filter, start.get(filter.name) ?? ""),
  }));
  const chosen = () => Object.fromEntries(controls.map(({ name, control }) => [name, control.value.trim()]));
  const fields = controls.map(({ label, control }) => field(label, control));
  const toolbar = h("div", { className: "toolbar", role: "search", ariaLabel: label }, fields);
  const results = div("stack");
  const count = h("span", { className: "about", role: "status" });
  let order = start.get("sort") ?? sort;
  let cursor = start.get("cursor") ?? undefined;
  /** The cursors of the pages before this one. An address from elsewhere has none. */
  let trail = /** @type {(string | undefined)[]} */ (history.state?.trail ?? []);
  let reread = async () => {};

  /**
   * @param {string | undefined} to
   * @param {typeof trail} before
   */
  async function turn(to, before) {
    [cursor, trail] = [to, before];
    if (!signal.aborted) {
      setPageQuery({ ...chosen(), sort: order === sort ? undefined : order, cursor }, { trail });
      await reread();
    }
  }

  function clear() {
    controls.forEach(({ control }) => (control.value = ""));
    controls[0]?.control.focus();
    order = sort;
    turn(undefined, []);
  }

  /** @param {Api.Page<T> & {total: number}} page */
  function pager({ items, next, total }) {
    const first = trail.length * PAGE_SIZE + 1;
    const placed = !cursor || (trail.length > 0 && !trail[0]);
    const range = placed ? `${number(first)} to ${number(first + items.length - 1)}` : number(items.length);
    fill(count, `${range} of ${number(total)}`);
    /** @type {(text: string, possible: unknown, action: () => unknown) => HTMLElement} */
    const step = (text, possible, action) =>
      Object.assign(
        button(text, () => possible && action(), possible ? "small" : "small unavailable"),
        { ariaDisabled: possible ? null : "true" },
      );
    const steps = [
      step("First", cursor, () => turn(undefined, [])),
      step("Previous", trail.length, () => turn(trail.at(-1) ?? undefined, trail.slice(0, -1))),
      step("Next", next, () => turn(next ?? undefined, [...trail, cursor])),
    ];
    return div("pager", count, (cursor || next) && div("actions", steps));
  }

  /** @param {{page?: Api.Page<T> & {total: number}, refusal?: string}} answer */
  function render({ page, refusal }) {
    const narrowed = cursor || refusal || Object.values(chosen()).some(Boolean);
    toolbar.hidden = !narrowed && !page?.items.length && !toolbar.contains(document.activeElement);
    if (!page?.items.length) {
      const advice = refusal ?? "Try fewer words or other filters.";
      return narrowed ? empty("Nothing matches", advice, button("Clear the filters", clear)) : none;
    }
    /** @param {string} by */
    const onSort = (by) => ((order = by), turn(undefined, []));
    return [table(label, page.items, columns, { order, onSort }), pager(page)];
  }

  async function read() {
    const asked = withQuery(route, { ...chosen(), sort: order, cursor, limit: PAGE_SIZE });
    if (asked !== refused.asked) {
      try {
        return { asked, page: /** @type {Api.Page<T> & {total: number}} */ (await get(asked, signal)) };
      } catch (error) {
        if (!(error instanceof Error && "status" in error && error.status === 400)) {
          throw error;
        }
        refused = { asked, refusal: error.message };
      }
    }
    return refused;
  }
  let refused = { asked: "", refusal: "" };

  let typing = 0;
  toolbar.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => turn(undefined, []), 200);
  };
  toolbar.hidden = true;
  const follow = () =>
    poll(signal, seconds, read, (answer, refresh) => {
      // The next poll says why, if the service is away.
      reread = () => refresh().catch(() => {});
      return render(answer);
    });
  fill(results, load(follow));
  return { view: div("stack", toolbar, results), refresh: () => reread() };
}
