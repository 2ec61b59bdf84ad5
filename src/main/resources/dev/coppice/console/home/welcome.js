// The first page of a service that has no data.

import { path, send } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { div, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { go } from "../ui/navigation.js";
import { card, link, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";

const NAME = "taxi";

/** Someone may have added a dataset since the page was shown. */
async function freeName() {
  let name = NAME;
  for (let copy = 2; await entryNamed("datasets", name); copy++) {
    name = `${NAME}-${copy}`;
  }
  return name;
}

function demoForm() {
  const progress = h("progress", { hidden: true, ariaLabel: "Making the table" });
  async function make() {
    progress.hidden = false;
    try {
      const name = await freeName();
      await send("POST", path`datasets/${name}/demo`);
      go(path`#/train/${name}?label=fare_amount`);
    } finally {
      progress.hidden = true;
    }
  }
  const about =
    "200,000 made-up taxi trips with their fares. The next page trains a model that predicts a trip's fare.";
  return form(
    [h("p", {}, about), progress],
    "Use the demo's table",
    make,
    {},
    { role: "write", request: () => ({ route: `datasets/${NAME}/demo` }) },
  );
}

export const welcome = () => [
  pageHeader("Welcome to Coppice", "It takes a table to a model that answers predictions."),
  div(
    "columns top",
    card("Try it on taxi trips", demoForm()),
    card("Bring your own", [
      h("p", {}, "Upload CSV, Parquet, Arrow or JSON Lines, or import a model of XGBoost, LightGBM or CatBoost."),
      div(
        "actions",
        needs("write", link("Add a dataset", "#/datasets", "button")),
        needs("write", link("Import a model", "#/models", "button")),
      ),
    ]),
  ),
  card(
    "What follows",
    h(
      "ol",
      { className: "steps-ahead" },
      [
        ["Train. ", "Choose the column to predict. The rest has defaults."],
        ["Judge. ", "See how good the model is, and which columns it relies on."],
        ["Use. ", "Predict a row, or score a whole file and download the answers."],
        ["Operate. ", "This page then shows what is running, live, failing or drifting."],
      ].map(([step, text]) => h("li", {}, h("strong", {}, step), text)),
    ),
  ),
];
