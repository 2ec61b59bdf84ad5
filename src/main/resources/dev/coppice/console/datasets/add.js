// The two ways to make a dataset.

import { path, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { field, input, jsonOf, nameInput, select, textArea, textOf } from "../ui/fields.js";
import { go } from "../ui/navigation.js";
import { fold, notice } from "../ui/parts.js";
import { uploadDialog } from "../ui/upload-dialog.js";

/** @param {Api.Dataset} dataset */
const open = ({ name }) => go(path`#/datasets/${name}`);

/**
 * @param {HTMLInputElement} name
 * @param {string[]} taken
 */
function nameField(name, taken) {
  const clash = h("div", { className: "stack", ariaLive: "polite" });
  name.oninput = () =>
    fill(clash, taken.includes(name.value) && notice("warn", `This replaces the dataset ${name.value}.`));
  return [field("Name", name), clash];
}

function csvOptions() {
  const delimiter = select([
    ["", "Detect"],
    [",", "Comma"],
    [";", "Semicolon"],
    ["\t", "Tab"],
    ["|", "Pipe"],
  ]);
  const header = select([
    ["", "Detect"],
    ["true", "Column names"],
    ["false", "Values"],
  ]);
  const names = input({ placeholder: "The first row's" });
  const decimal = select([
    ["", "Point"],
    [",", "Comma"],
  ]);
  const encoding = input({ placeholder: "utf-8" });
  const dateFormat = input({ placeholder: "Detect" });
  const nullValue = input();
  const onBadRow = select([
    ["", "Fail the job"],
    ["skip", "Skip and count it"],
  ]);
  const view = div(
    "fields",
    field("Delimiter", delimiter),
    field("First row", header),
    field("Column names", names, "Separated by commas"),
    field("Decimal mark", decimal),
    field("Encoding", encoding, "Such as windows-1252"),
    field("Date format", dateFormat, "Such as %d/%m/%Y"),
    field("Text that means missing", nullValue),
    field("On a bad row", onBadRow),
  );
  const read = () =>
    Object.entries({
      delimiter: delimiter.value || undefined,
      header: header.value ? header.value === "true" : undefined,
      columns: textOf(names)?.split(","),
      decimal: textOf(decimal),
      encoding: textOf(encoding),
      dateFormat: textOf(dateFormat),
      nullValues: textOf(nullValue) && [textOf(nullValue)],
      onBadRow: textOf(onBadRow),
    }).filter(([, option]) => option !== undefined);
  return { view: fold("CSV options", view), read };
}

/** @param {string[]} taken the names of the present datasets */
export function uploadDataset(taken) {
  const name = nameInput();
  const csv = csvOptions();
  const query = () => new URLSearchParams(csv.read().map(([key, option]) => [key, String(option)]));
  return uploadDialog({
    title: "Upload a file",
    formats: "CSV, JSON Lines, Parquet or Arrow",
    name,
    fields: [nameField(name, taken), csv.view],
    method: "PUT",
    route: () => `${path`datasets/${name.value}/content`}?${query()}`,
    done: open,
  });
}

/** @param {string[]} taken the names of the present datasets */
export function registerDataset(taken) {
  const name = nameInput();
  const uris = textArea({ required: true, placeholder: "gs://bucket/trips/*.parquet" });
  const connection = input();
  const rename = textArea({ rows: 2, placeholder: '{"old_name": "new_name"}' });
  const types = textArea({ rows: 2, placeholder: '{"zip": "string"}' });
  const csv = csvOptions();
  const fields = [
    nameField(name, taken),
    field("URIs", uris, "One a line: files, folders or globs, as abfss://, gs://, s3:// or file://"),
    field("Connection", connection, "One that the service is configured with. Without it a cloud is read anonymously."),
    fold("Names and types", field("Rename", rename), field("Types", types)),
    csv.view,
  ];
  return openDialog("Register files", fields, "Register", async () => {
    const request = {
      uris: uris.value.split("\n").flatMap((line) => line.trim() || []),
      connection: textOf(connection),
      rename: jsonOf(rename),
      types: jsonOf(types),
      csv: csv.read().length ? Object.fromEntries(csv.read()) : undefined,
    };
    open(await send("PUT", path`datasets/${name.value}`, request));
  });
}
