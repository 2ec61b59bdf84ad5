// Steps in words.

import { div, h, span } from "../ui/dom.js";
import { inWords, specOf } from "./steps.js";

/**
 * @param {Doc[]} steps
 * @param {(step: Doc, index: number) => Child} more what else to show of each
 */
export function stepList(steps, more) {
  const items = steps.map((step, i) => {
    const { sentence, options } = inWords(step);
    return h(
      "li",
      { className: "step" },
      h("h3", {}, span("position", String(i + 1)), specOf(step).title),
      h("p", { className: "sentence" }, sentence),
      options.length > 0 && div("about", options.join(" · ")),
      more(step, i),
    );
  });
  return h("ol", { className: "steps", ariaLabel: "Steps" }, items);
}
