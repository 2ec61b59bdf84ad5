// What the forms of jobs share: their drafts, their buttons and their request.

import { path } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { confirmAndSubmit, editAndSubmit } from "../jobs/submit.js";
import { withoutEmptySteps } from "../prepare/fields.js";
import { draft } from "../ui/drafts.js";
import { form } from "../ui/form.js";
import { go, jobLink, pageAddress, pageQuery, setPageQuery } from "../ui/navigation.js";
import { askFirst } from "../ui/replace.js";
import { withStepNumbers } from "./checks.js";

/**
 * Where a form's state comes from, and where it is kept.
 * @typedef {object} Source
 * @property {FormState} state
 * @property {() => boolean} edited whether the state differs from the one that it starts with
 * @property {() => void} save
 * @property {() => void} clear
 * @property {(name: string) => void} onDataset hears of each dataset that is chosen
 * @property {Child} [about] the job that it starts from
 */

/**
 * A text that is the same for two states with the same values, in whatever order they were typed.
 * @param {FormState} state
 */
function contentOf({ values, kept }) {
  const given = Object.entries(withoutEmptySteps(values)).filter(([, value]) => value !== undefined);
  return writeJson([given.sort(([a], [b]) => a.localeCompare(b)), kept]);
}

/**
 * A new job. Each dataset has a draft of its own, and an address with no dataset shows the one that was edited last.
 * @param {string} page
 * @param {string | undefined} chosen
 * @returns {Source}
 */
export function newJob(page, chosen) {
  /** @type {ReturnType<typeof draft<string>>} */
  const last = draft(`${page} last`);
  let dataset = chosen ?? last.read() ?? "";
  /** @type {() => ReturnType<typeof draft<FormState>>} */
  const store = () => draft(`${page} of ${dataset}`);
  const state = store().read() ?? { values: { dataset: dataset || undefined }, kept: [] };
  function save() {
    store().write(state);
    last.write(dataset);
  }
  /** @type {Doc} */
  const fromAddress = {};
  for (const key of ["pipeline", "label"]) {
    const given = pageQuery().get(key);
    if (given) {
      state.values[key] = fromAddress[key] = given;
      setPageQuery({ [key]: undefined });
      save();
    }
  }
  return {
    state,
    edited: () =>
      contentOf(state) !== contentOf({ values: { ...fromAddress, dataset: state.values.dataset }, kept: [] }),
    save,
    clear() {
      store().clear();
      last.clear();
    },
    onDataset(name) {
      if (name !== dataset) {
        store().clear();
        dataset = name;
        save();
        history.replaceState(history.state, "", path`#/${page}/${name}`);
      }
    },
  };
}

/**
 * A job that starts as a copy of another.
 * @param {string} id
 * @param {FormState} first
 * @returns {Source}
 */
export function copyOfJob(id, first) {
  /** @type {ReturnType<typeof draft<FormState>>} */
  const store = draft(`job ${id} again`);
  const state = store.read() ?? structuredClone(first);
  const edited = () => contentOf(state) !== contentOf(first);
  const about = ["This is the request of ", jobLink(id), ", which stays as it is. Change what you like."];
  return { state, edited, save: () => store.write(state), clear: store.clear, onDataset() {}, about };
}

/**
 * @param {Source} source
 * @param {Child} content
 * @param {() => Doc} request
 */
export function jobForm(source, content, request) {
  async function start() {
    await confirmAndSubmit(request()).catch((error) => Promise.reject(withStepNumbers(error)));
    source.clear();
  }
  async function discard() {
    await askFirst("Discard what you typed?", "Your steps and your other changes to this form are lost.", "Discard");
    source.clear();
    go(pageAddress());
  }
  const others = { "Edit as JSON": () => void editAndSubmit(request()) };
  return form(content, "Start", start, others, {
    ownDraft: { exists: source.edited, discard },
    role: "write",
    request: () => ({ route: "jobs", body: request() }),
  });
}
