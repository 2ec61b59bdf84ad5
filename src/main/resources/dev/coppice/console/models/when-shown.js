import { div, fill } from "../ui/dom.js";

/**
 * Builds a form once its place is on the page. A draft finds its fields by their labels, which apply only there.
 * @param {() => Child} build
 */
export function whenShown(build) {
  const place = div("stack");
  setTimeout(() => fill(place, build()));
  return place;
}
