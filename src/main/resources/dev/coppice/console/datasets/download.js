// Saves all of a dataset's rows as a file.

import { download } from "../api/download.js";
import { path, withQuery } from "../api/http.js";
import { choice, input } from "../ui/fields.js";
import { form } from "../ui/form.js";

/** @param {string} name */
export function downloads(name) {
  const quote = input({ type: "checkbox", checked: true });
  /** @param {"csv" | "parquet"} format */
  function save(format) {
    const formulas = format === "csv" && quote.checked ? "quote" : undefined;
    return download(withQuery(path`datasets/${name}/content`, { format, formulas }), "*/*", `${name}.${format}`);
  }
  const safe = choice(
    quote,
    "Safe for spreadsheets",
    "In CSV, text that would run as a formula gets an apostrophe first",
  );
  return form(safe, "Download CSV", () => save("csv"), { "Download Parquet": () => save("parquet") }, { draft: false });
}
