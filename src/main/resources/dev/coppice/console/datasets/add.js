// The two ways to make a dataset.

import { path, send } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { boundFields } from "../requests/fields.js";
import { figure, text } from "../requests/specs.js";
import { requestOf } from "../requests/state.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { draft } from "../ui/drafts.js";
import { gives } from "../ui/errors.js";
import { field, nameInput, textArea } from "../ui/fields.js";
import { go } from "../ui/navigation.js";
import { fold, notice } from "../ui/parts.js";
import { askBeforeReplacingDataset } from "../ui/replace.js";
import { pythonCall } from "../ui/request-text.js";
import { requestView } from "../ui/request-view.js";
import { uploadDialog } from "../ui/upload-dialog.js";
import { COLUMN_OPTIONS, CSV_OPTIONS } from "./options.js";

const CONNECTION = text("connection", "Connection", {
  placeholder: "None",
  hint: "One that the service is configured with. Without it a cloud is read anonymously.",
});
const PLACE = [
  text("account", "Azure storage account", { placeholder: "The URIs' own" }),
  figure("delta/version", "Version of a Delta table", { placeholder: "The newest" }),
];

/** @param {HTMLInputElement} name */
function nameField(name) {
  const clash = h("div", { className: "stack", ariaLive: "polite" });
  name.addEventListener("input", async () => {
    const typed = name.value;
    const taken = await entryNamed("datasets", typed).catch(() => undefined);
    if (typed === name.value) {
      fill(clash, taken && notice("warn", `This replaces the dataset ${typed}.`));
    }
  });
  return [field("Name", name), clash];
}

/**
 * Options that last until the dataset is made.
 * @param {string} name of their draft
 * @param {FieldSpec[]} specs
 */
function optionFields(name, specs) {
  /** @type {ReturnType<typeof draft<FormState>>} */
  const store = draft(name);
  const state = store.read() ?? { values: {}, kept: [] };
  const fields = boundFields(
    state,
    async () => [],
    () => store.write(state),
  );
  return {
    one: fields.one,
    read: () => requestOf(specs, state),

    /** @type {(title: string, some: FieldSpec[]) => HTMLElement} */
    fold: (title, some) => Object.assign(fold(title, fields.grid(some)), { open: fields.anyGiven(some) }),

    /** @param {Api.Dataset} dataset */
    done(dataset) {
      store.clear();
      go(path`#/datasets/${dataset.name}`);
    },
  };
}

export function uploadDataset() {
  const name = nameInput();
  const options = optionFields("options of an upload", CSV_OPTIONS);
  function route() {
    const query = Object.entries(options.read().csv ?? {}).flatMap(([key, value]) =>
      [value].flat().map((item) => [key, String(item)]),
    );
    return `${path`datasets/${name.value}/content`}${query.length ? "?" : ""}${new URLSearchParams(query)}`;
  }
  const advice = h("small", {}, "These are detected, and can be corrected afterwards beside the rows.");
  const fields = div("stack", nameField(name), options.fold("CSV options", CSV_OPTIONS), advice);
  // In an upload's query the options have no prefix.
  fields.querySelectorAll("[data-pointers]").forEach((control) => {
    const [pointer] = JSON.parse(control.getAttribute("data-pointers") ?? "[]");
    gives(/** @type {HTMLElement} */ (control), pointer, pointer.replace("/csv", ""));
  });
  function request() {
    const chosen = /** @type {HTMLInputElement | null | undefined} */ (name.form?.querySelector("[type=file]"));
    const file = chosen?.files?.[0]?.name ?? "FILE";
    const python = pythonCall("dataset = client.upload", [file, name.value], options.read());
    return /** @type {ShownRequest} */ ({ method: "PUT", route: route(), file, python });
  }
  return uploadDialog({
    title: "Upload a file",
    formats: "CSV, JSON Lines, Parquet or Arrow",
    name,
    fields: [fields, requestView(request, fields)],
    method: "PUT",
    route,
    before: async () => void (await askBeforeReplacingDataset(name.value)),
    done: options.done,
  });
}

export function registerDataset() {
  const name = nameInput();
  const uris = gives(textArea({ required: true, placeholder: "gs://bucket/trips/*.parquet" }), "/uris");
  const options = optionFields("options of files", [CONNECTION, ...PLACE, ...COLUMN_OPTIONS, ...CSV_OPTIONS]);
  const fields = [
    nameField(name),
    field("URIs", uris, "One a line: files, folders or globs, as abfss://, gs://, s3:// or file://"),
    options.one(CONNECTION),
    options.fold("Names and types", COLUMN_OPTIONS),
    options.fold("CSV options", CSV_OPTIONS),
    options.fold("Azure and Delta", PLACE),
  ];
  const request = () => ({
    method: /** @type {const} */ ("PUT"),
    route: path`datasets/${name.value}`,
    body: { uris: uris.value.split("\n").flatMap((line) => line.trim() || []), ...options.read() },
  });
  async function register() {
    const { route, body } = request();
    const replaced = await entryNamed("datasets", name.value);
    await askBeforeReplacingDataset(replaced?.name);
    options.done(await send("PUT", route, { ...body, replace: replaced && true }));
  }
  return openDialog("Register files", fields, "Register", register, { request, role: "write" });
}
