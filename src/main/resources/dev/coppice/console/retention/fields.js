// The fields of a retention rule.

import { div, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, field, input, numberInput, numberOf } from "../ui/fields.js";

/**
 * @param {string} pointer
 * @param {number | undefined} value
 * @param {number} least
 * @param {number} [byDefault] none if it is required
 */
function whole(pointer, value, least, byDefault) {
  const control = numberInput(byDefault ?? "", { min: `${least}`, step: "1" });
  return gives(Object.assign(control, { value: `${value ?? ""}`, required: byDefault === undefined }), pointer);
}

/** @param {HTMLInputElement} control */
function namesOf(control) {
  const names = control.value.split(/[\s,]+/).filter(Boolean);
  return names.length ? names : undefined;
}

/**
 * A part of the rule, whose fields show while it is ticked.
 * @param {string} title
 * @param {string} hint
 * @param {unknown} present
 * @param {Child[]} fields
 */
function part(title, hint, present, ...fields) {
  const used = input({ type: "checkbox", checked: Boolean(present) });
  const shown = h("div", { className: "fields", hidden: !present }, fields);
  used.onchange = () => (shown.hidden = !used.checked);
  return { used, view: div("stack", choice(used, title, hint), shown) };
}

/** @param {Api.RetentionRule} rule */
export function ruleFields({ versions, jobs, changes }) {
  const versionAge = whole("/versions/olderThanDays", versions?.olderThanDays ?? 90, 0);
  const versionsKept = whole("/versions/keepLast", versions?.keepLast, 1, 1);
  const idleDays = whole("/versions/idleDays", versions?.idleDays, 1, 30);
  const models = gives(input({ value: versions?.models?.join(", ") ?? "", placeholder: "All" }), "/versions/models");
  const except = gives(input({ value: versions?.except?.join(", ") ?? "", placeholder: "None" }), "/versions/except");
  const jobAge = whole("/jobs/olderThanDays", jobs?.olderThanDays ?? 30, 0);
  const jobsKept = whole("/jobs/keepLast", jobs?.keepLast, 0, 0);
  const changeAge = whole("/changes/olderThanDays", changes?.olderThanDays ?? 365, 1);
  const parts = {
    versions: part(
      "Remove old versions",
      "With their files. One that an alias, a rollback, a job or a schedule needs stays",
      versions,
      field("Days since it was made", versionAge),
      field("Newest to keep", versionsKept, "Of each model, however old"),
      field("Days without a request", idleDays),
      field("Only these models", models, "With commas between them. * is any text"),
      field("But not these models", except),
    ),
    jobs: part(
      "Remove old jobs",
      "With their logs and results. The lineage stays",
      jobs,
      field("Days since it ended", jobAge),
      field("Newest jobs to keep", jobsKept, "However old"),
    ),
    changes: part(
      "Remove old changes",
      "Entries of the change log",
      changes,
      field("Days since the change", changeAge),
    ),
  };

  /** @returns {Api.RetentionRule} */
  const read = () => ({
    versions: parts.versions.used.checked
      ? {
          olderThanDays: versionAge.valueAsNumber,
          keepLast: numberOf(versionsKept),
          idleDays: numberOf(idleDays),
          models: namesOf(models),
          except: namesOf(except),
        }
      : undefined,
    jobs: parts.jobs.used.checked ? { olderThanDays: jobAge.valueAsNumber, keepLast: numberOf(jobsKept) } : undefined,
    changes: parts.changes.used.checked ? { olderThanDays: changeAge.valueAsNumber } : undefined,
  });
  return { view: Object.values(parts).map(({ view }) => view), read };
}
