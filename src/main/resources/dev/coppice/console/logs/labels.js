// Sends a log its true outcomes, from a file or a dataset.

import { send, upload, withQuery } from "../api/http.js";
import { aliasRoute } from "../models/route.js";
import { combobox } from "../ui/combobox.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { FieldError, gives } from "../ui/errors.js";
import { field, input, radios } from "../ui/fields.js";
import { plural } from "../ui/format.js";
import { messageOf } from "../ui/live.js";
import { notice } from "../ui/parts.js";
import { picker } from "../ui/picker.js";
import { pythonCall } from "../ui/request-text.js";

const SOURCES = [
  { value: "file", text: "A file", hint: "From this computer" },
  { value: "dataset", text: "A dataset", hint: "As it is now" },
];

/**
 * @param {HTMLElement} area
 * @param {(files: FileList) => void} take
 */
export function takesFile(area, take) {
  area.classList.add("takes-labels");
  area.ondragover = (event) => {
    if (event.dataTransfer?.types.includes("Files")) {
      event.preventDefault();
      area.classList.add("dragging");
    }
  };
  area.ondragleave = () => area.classList.remove("dragging");
  area.ondrop = (event) => {
    area.classList.remove("dragging");
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      take(event.dataTransfer.files);
    }
  };
  return area;
}

/**
 * The names in a plain CSV's first line. They are only suggestions: the service reads the file.
 * @param {File | undefined} file
 */
async function headerOf(file) {
  const text = file && /\.[ct]sv$/i.test(file.name) ? await file.slice(0, 1 << 16).text() : "";
  const [line = ""] = text.split(/\r?\n/);
  return line ? line.split(/[,;\t|]/).map((name) => name.trim().replace(/^"|"$/g, "")) : [];
}

/**
 * @param {Api.PredictionLog} log
 * @param {(labels: number) => void} done
 * @param {FileList} [dropped]
 */
export function sendLabels(log, done, dropped) {
  const route = `${aliasRoute(log)}/labels`;
  const source = radios("Labels from", SOURCES);
  const file = input({ type: "file", required: true, files: dropped ?? null });
  /** @type {string[]} */
  let datasetColumns = [];
  const dataset = picker("datasets", {
    onPick: (entry) => (datasetColumns = entry?.columns.map(({ name }) => name) ?? []),
  });
  const id = input({ value: log.id ?? "id", required: true });
  const label = input({ value: log.label, required: true });
  const progress = h("progress", { hidden: true, ariaLabel: "Upload" });
  const chosen = div("stack");
  const fromFile = () => source.value() === "file";
  const columns = () => ({ id: id.value.trim(), label: label.value.trim() });
  const body = () => ({ dataset: dataset.value.trim(), ...columns() });

  for (const control of [id, label]) {
    combobox(control, async (text) => {
      const names = fromFile() ? await headerOf(file.files?.[0]) : datasetColumns;
      const matching = names.filter((name) => name.toLowerCase().includes(text.toLowerCase()));
      const offered = matching.length && !names.includes(text) ? matching : names;
      return { options: offered.slice(0, 50).map((value) => ({ value })) };
    });
  }
  const fields = {
    file: field("File", file, "CSV, Parquet, Arrow or JSON Lines. Choose it, or drop it here."),
    dataset: field("Dataset", dataset),
  };
  const update = () => fill(chosen, fromFile() ? fields.file : fields.dataset);
  source.view.onchange = update;
  update();

  /** @param {FileList} files */
  function take(files) {
    file.files = files;
    source.view.querySelector("input")?.click();
    file.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {AbortSignal} closed */
  async function submit(closed) {
    const [content] = fromFile() ? (file.files ?? []) : [];
    progress.hidden = !content;
    try {
      /** @type {{labels: number}} */
      const { labels } = content
        ? await upload("POST", withQuery(route, columns()), content, (share) => (progress.value = share), closed)
        : await send("POST", route, body());
      done(labels);
    } catch (error) {
      if (!(error instanceof Error && "status" in error && error.status === 400)) {
        throw error;
      }
      const column = [id, label].find(({ value }) => error.message.includes(`column '${value.trim()}'`));
      const unknown = "code" in error && error.code === "unknown_column" && column;
      throw new FieldError(unknown || (content ? file : dataset), messageOf(error));
    } finally {
      progress.hidden = true;
    }
  }

  /** @returns {ShownRequest} */
  function request() {
    const name = file.files?.[0]?.name ?? "labels.csv";
    const alias = `${pythonCall("alias = client.alias", [log.model, log.alias])}\n`;
    return fromFile()
      ? {
          route: withQuery(route, columns()),
          file: name,
          python: alias + pythonCall("alias.add_labels", [name], columns()),
        }
      : { route, body: body() };
  }

  gives(dataset, "/dataset");
  const content = div(
    "stack",
    source.view,
    chosen,
    div("fields", field("Column of the ids", id), field("Column of the labels", label)),
    log.labels > 0 &&
      notice(
        "warn",
        `The log has ${plural(log.labels, "label")}. An id that is sent again loses its earlier label, even if the new one is missing.`,
      ),
    progress,
  );
  const opened = openDialog("Send labels", takesFile(content, take), "Send", submit, { role: "write", request });
  if (dropped) {
    // After any draft has been restored, which may have chosen a dataset.
    queueMicrotask(() => take(dropped));
  }
  return opened;
}
