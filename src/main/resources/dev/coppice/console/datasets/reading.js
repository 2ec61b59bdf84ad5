// Corrects how a dataset's files are read, with the options beside the rows that they give.

import { can } from "../api/caller.js";
import { get, path, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { afterTyping, liveError } from "../requests/checks.js";
import { boundFields } from "../requests/fields.js";
import { entriesOf } from "../requests/lists.js";
import { requestOf, stateOf } from "../requests/state.js";
import { div, fill, h, refill } from "../ui/dom.js";
import { draft } from "../ui/drafts.js";
import { form } from "../ui/form.js";
import { number, plural } from "../ui/format.js";
import { go } from "../ui/navigation.js";
import { card, facts, notice, rowButton, warnings } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { reworded } from "../ui/wording.js";
import { COLUMN_OPTIONS, textOptions } from "./options.js";
import { rowsTable } from "./rows.js";

/** @type {Record<string, string>} */
const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes" };

/** @param {Api.Reading} reading */
const found = ({ dialect, columns }) =>
  dialect
    ? `${plural(columns.length, "column")} between ${DELIMITERS[dialect.delimiter] ?? `“${dialect.delimiter}”`}, ` +
      `${dialect.header ? "with" : "without"} a row of names, in ${dialect.encoding}.`
    : `${plural(columns.length, "column")}.`;

/**
 * @param {Api.Dataset} dataset
 * @param {Api.Reading} after
 */
function askAboutChanges({ name, columns, origin }, after) {
  const types = new Map(after.columns.map((column) => [column.name, column.type]));
  /** @param {string[]} texts */
  const some = (texts) =>
    texts.slice(0, 10).join(", ") + (texts.length > 10 ? `, and ${number(texts.length - 10)} more` : "");
  const retyped = columns.filter((column) => (types.get(column.name) ?? column.type) !== column.type);
  const files =
    origin === "upload" ? "The file stays as it is" : "Its URIs are listed again, and the files stay as they are";
  const loss = [
    h("p", {}, `These options replace its present ones, for all later jobs. ${files}. Trained models do not change.`),
    facts([
      ["Names that go", some(columns.filter((column) => !types.has(column.name)).map((column) => column.name))],
      ["New types", some(retyped.map((column) => `${column.name}: ${column.type} to ${types.get(column.name)}`))],
    ]),
  ];
  return askFirst(`Read ${name} with these options?`, loss, "Read it again");
}

/**
 * @param {Api.Dataset} dataset
 * @param {Api.Reading} present
 * @param {AbortSignal} signal
 */
export async function readingTab(dataset, present, signal) {
  const route = path`datasets/${dataset.name}/reading`;
  const ofText = textOptions(dataset.format);
  const specs = [...ofText, ...COLUMN_OPTIONS];
  /** @type {ReturnType<typeof draft<FormState>>} */
  const store = draft(`reading of ${dataset.name} ${dataset.updatedAt}`);
  const first = stateOf(specs, present.options ?? {});
  const state = store.read() ?? structuredClone(first);
  const options = () => requestOf(specs, state);
  const unchanged = () => writeJson(options()) === writeJson(requestOf(specs, first));
  let shown = present;
  const [status, result] = [h("p", { className: "about", role: "status" }, "Reading the rows…"), div("stack")];
  const failure = liveError(() => view);
  const check = afterTyping(signal, preview);
  /** @type {Scope} */
  const scope = async ({ other }) =>
    shown.columns.map(({ name, source, type }) => ({ name: other ? source : name, type }));
  const fields = boundFields(state, scope, () => {
    store.write(state);
    check();
  });

  /** @param {Api.Reading["columns"][number]} column */
  const doubt = ({ name, doubt: text }) =>
    text &&
    notice(
      "warn",
      h("span", {}, reworded(text)),
      rowButton("Read as text", name, () =>
        fields.set("types", { ...Object.fromEntries(entriesOf(state.values.types)), [name]: "string" }),
      ),
    );

  /** @returns {Promise<Api.Reading>} */
  const read = (turn = signal) =>
    can("write")
      ? send("POST", `${route}/preview`, options(), turn)
      : get(path`datasets/${dataset.name}/rows?limit=20`, turn).then((page) => ({ ...present, ...Object(page) }));

  /** @param {AbortSignal} turn */
  async function preview(turn) {
    if (view.querySelector(":is(input, select):invalid")) {
      return;
    }
    result.ariaBusy = "true";
    try {
      shown = await read(turn);
      failure.clear();
      fill(
        status,
        `${found(shown)} ${unchanged() || !can("write") ? "This is how it is read now." : "Not applied yet."}`,
      );
      refill(result, [
        shown.columns.map(doubt),
        shown.rowsProblem && notice("bad", reworded(shown.rowsProblem)),
        warnings(
          shown.warnings.filter((text) => !shown.columns.some((column) => column.doubt && text.includes(column.doubt))),
        ),
        rowsTable("Rows as read", shown.columns, shown.rows ?? [], (column) => !!column.doubt && "in doubt"),
      ]);
      result.ariaBusy = null;
    } catch (error) {
      if (!turn.aborted) {
        failure.show(error);
        fill(status, "These options cannot read the files.");
        fill(result, null);
      }
    }
  }

  async function apply() {
    await askAboutChanges(dataset, await read());
    await send("PUT", route, options());
    store.clear();
    go(path`#/datasets/${dataset.name}`);
  }

  const unknown =
    !present.options && notice("warn", "The options that it was first given were not kept. Give any of them again.");
  const content = div(
    "side-by-side",
    card("Options", [unknown, fields.grid(ofText), fields.grid(COLUMN_OPTIONS)]),
    div("stack preview", status, failure.view, result),
  );
  const view = form([content, fields.kept()], "Apply", apply, undefined, {
    ownDraft: { exists: () => !unchanged(), discard: () => (store.clear(), go(location.hash)) },
    role: "write",
    request: () => ({ method: "PUT", route, body: options() }),
  });
  check(0);
  return view;
}
