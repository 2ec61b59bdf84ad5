// Builds elements. A string among the children becomes a text node, and nothing is ever parsed as markup.

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) {
    return child.flatMap(nodes);
  }
  return child instanceof Node || (typeof child === "string" && child) ? [child] : [];
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  fill(element, children);
  return element;
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const div = (className, ...children) => h("div", { className }, children);

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const span = (className, ...children) => h("span", { className }, children);

/**
 * @param {Element} parent
 * @param {Child} content
 */
export function fill(parent, content) {
  parent.replaceChildren(...nodes(content));
}

/**
 * Fills a part of the page anew, and leaves the keyboard, its tables' scrolling and its named folds as they were.
 * @param {HTMLElement} parent
 * @param {Child} content
 */
export function refill(parent, content) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  /** @param {Element} element */
  const identity = (element) =>
    [
      element.tagName,
      element.parentElement?.id,
      element.getAttribute("href") ?? element.ariaLabel ?? element.textContent,
    ].join();
  const scrolled = [...parent.querySelectorAll(".scroller")].map((table) => [table.scrollLeft, table.scrollTop]);
  const unfolded = [...parent.querySelectorAll("details[id][open]")];
  fill(parent, content);
  unfolded.forEach(({ id }) => document.getElementById(id)?.setAttribute("open", ""));
  parent
    .querySelectorAll(".scroller")
    .forEach((table, i) => table.scrollTo(scrolled[i]?.[0] ?? 0, scrolled[i]?.[1] ?? 0));
  if (focused && focused !== document.activeElement) {
    const controls = /** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("a, button, summary, [tabindex]"));
    const same = [...controls].find((control) => identity(control) === identity(focused));
    (same ?? find("main")).focus({ preventScroll: true });
  }
}

/**
 * An element of index.html.
 * @param {string} selector
 */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
