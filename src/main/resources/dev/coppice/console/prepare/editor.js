// The step editor: steps to add, move and remove, beside the rows that they give.

import { afterTyping, liveError } from "../requests/checks.js";
import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, select } from "../ui/fields.js";
import { button, notice, rowButton } from "../ui/parts.js";
import { previewPanel, rowsKept } from "./preview-panel.js";
import { previews } from "./previews.js";
import { stepCard } from "./step-card.js";
import { newStep, specOf, STEP_GROUPS } from "./steps.js";

/**
 * @param {StepGroup["reach"][]} allowed
 * @param {(spec: StepSpec) => void} add
 */
function stepAdder(allowed, add) {
  const specs = STEP_GROUPS.flatMap(({ steps }) => steps);
  const list = select([]);
  const groups = STEP_GROUPS.map(({ title, reach, steps }) => {
    const disabled = !allowed.includes(reach);
    const options = steps.map((spec) => h("option", { value: String(specs.indexOf(spec)) }, spec.title));
    return h("optgroup", { label: disabled ? `${title} (on the Prepare page)` : title, disabled }, options);
  });
  fill(list, groups);
  const chosen = () => specs.filter((_, i) => String(i) === list.value).forEach(add);
  list.onkeydown = ({ key }) => void (key === "Enter" && chosen());
  return { list, view: div("step-adder", field("Next step", list), button("Add the step", chosen)) };
}

/**
 * @param {object} form
 * @param {Doc[]} form.steps are changed in place
 * @param {() => import("./previews.js").Input} form.input
 * @param {StepGroup["reach"][]} form.allowed
 * @param {boolean} [form.quiet] it shows no rows until there is a step
 * @param {() => void} form.onChange
 * @param {(columns: Api.Column[], works: boolean) => void} [form.onPreview] with the columns after the steps that work
 * @param {AbortSignal} form.signal
 */
export function stepEditor({ steps, input, allowed, quiet, onChange, onPreview, signal }) {
  const preview = previews(input, signal);
  const list = h("ol", { className: "steps", ariaLabel: "Steps" });
  const undo = div("stack");
  const failure = liveError(() => list.closest("form") ?? list);
  const check = afterTyping(signal, run);
  const panel = previewPanel(() => check(0));
  const adder = stepAdder(allowed, (spec) => splice(steps.length, 0, [newStep(spec)], "input, select"));
  /** @type {ReturnType<typeof stepCard>[]} */
  let cards = [];

  /** How many steps come before the first unfinished one. */
  const finished = () => [...cards.map((card) => !!card.unfinished()), true].indexOf(true);

  /** @param {number} index */
  const columnsAt = (index) => preview.columnsAfter(steps.slice(0, Math.min(index, finished())));

  /** @param {AbortSignal} turn */
  async function run(turn) {
    const { dataset, pipeline } = input();
    panel.view.hidden = !!quiet && !steps.length && !pipeline;
    if (!dataset || panel.view.hidden) {
      failure.clear();
      panel.say("Choose a dataset to see its rows.");
      return onPreview?.(dataset?.columns ?? [], !!dataset);
    }
    panel.wait();
    const ready = finished();
    let working = ready;
    /** @type {unknown} */
    let error;
    /** @type {Api.Preview | void} */
    let answer = undefined;
    while (!answer && working >= 0 && !turn.aborted) {
      answer = await preview.of(steps.slice(0, working)).catch((refusal) => {
        error = refusal;
        working = refusal.step < working ? refusal.step : -1;
      });
    }
    const wanted = panel.wanted();
    const shown = answer && wanted < working ? await preview.of(steps.slice(0, wanted)).catch(() => answer) : answer;
    if (turn.aborted) {
      return;
    }
    error ? failure.show(error) : failure.clear();
    cards.forEach(({ outcome, unfinished }, i) => {
      const counted = answer?.steps[i];
      const needed = i === ready && unfinished();
      const advice =
        needed &&
        (needed.validity.valueMissing ? `Fill in “${needed.labels?.[0]?.textContent}”.` : needed.validationMessage);
      fill(outcome, answer && counted ? rowsKept(counted, answer) : advice && h("small", {}, advice));
    });
    const reason = error ? "has an error" : "is not filled in yet";
    const stopped =
      working < Math.min(wanted, steps.length) && `These are the rows before step ${working + 1}, which ${reason}.`;
    shown ? panel.show(shown, dataset.columns, stopped) : panel.say("No rows can be shown.");
    onPreview?.(answer?.columns ?? dataset.columns, working === steps.length);
  }

  function changed() {
    onChange();
    check();
  }

  /**
   * Replaces some steps, and puts the focus on the step that is then at `start`, or on a control of it.
   * @param {number} start
   * @param {number} count
   * @param {Doc[]} others
   * @param {string} control
   */
  function splice(start, count, others, control, focused = start) {
    steps.splice(start, count, ...others);
    fill(undo, null);
    draw();
    const card = cards[focused]?.view;
    /** @type {HTMLElement} */ (card?.querySelector(control) ?? card ?? adder.list).focus();
    changed();
  }

  /**
   * @param {Doc} step
   * @param {number} i
   */
  function buttons(step, i) {
    const [before, after] = [steps[i - 1], steps[i + 1]];
    /** @type {(text: string, spoken: string, action: () => void) => HTMLElement} */
    const small = (text, spoken, action) =>
      Object.assign(button(text, action, `small ${spoken}`), {
        ariaLabel: `Move step ${i + 1} ${spoken}`,
        title: `Move ${spoken}`,
      });
    function remove() {
      splice(i, 1, [], ":scope");
      const back = button("Undo", () => splice(i, 0, [step], "input, select"), "small");
      fill(undo, notice("busy", h("span", {}, `Removed “${specOf(step).title}”.`), back));
      back.focus();
    }
    return [
      before && small("↑", "up", () => splice(i - 1, 2, [step, before], ".up")),
      after && small("↓", "down", () => splice(i, 2, [after, step], ".down", i + 1)),
      rowButton("Remove", `step ${i + 1}`, remove),
    ];
  }

  function draw() {
    cards = steps.map((step, i) =>
      stepCard(step, i, { columns: () => columnsAt(i), onChange: changed, buttons: buttons(step, i) }),
    );
    fill(
      list,
      cards.map(({ view }) => view),
    );
    panel.offer(steps.map((step) => specOf(step).title));
  }

  const left = gives(div("stack", list, undo, adder.view, failure.view), "/steps");
  // Enter ends a name or a choice here, and must not start the job.
  left.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && /** @type {Element} */ (event.target).matches("input, select")) {
      event.preventDefault();
    }
  });
  panel.view.hidden = !!quiet;
  draw();
  check(0);
  return {
    view: div("side-by-side", left, panel.view),
    refresh: check,
    preview: preview.of,
    columns: () => columnsAt(steps.length),
  };
}
