// Controls that the caller's role does not allow. They stay in view and in reach of the keyboard, and say why.

import { caller, can } from "../api/caller.js";
import { h } from "./dom.js";

/** @param {Role} role */
const reason = (role) => `This needs the role ${role}, and you have ${caller()?.role ?? "none"}.`;

/** @param {Role} role */
export const roleNote = (role) => h("small", {}, reason(role));

/**
 * @param {HTMLElement} control
 * @param {string} text
 */
function showReason(control, text) {
  const tip = h("div", { className: "tip", role: "status", popover: "auto" });
  tip.ontoggle = ({ newState }) => newState === "closed" && tip.remove();
  (control.closest("dialog") ?? document.body).append(tip);
  tip.showPopover();
  tip.textContent = text;
  const { left, bottom, top } = control.getBoundingClientRect();
  tip.style.left = `${Math.max(8, Math.min(left, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${bottom + tip.offsetHeight + 12 > innerHeight ? top - tip.offsetHeight - 6 : bottom + 6}px`;
  control.addEventListener("blur", () => tip.remove(), { once: true });
}

/**
 * A button or a link, made unavailable unless the caller has the role.
 * @template {HTMLElement} T
 * @param {Role} role
 * @param {T} control
 */
export function needs(role, control) {
  if (!can(role)) {
    control.ariaDisabled = "true";
    control.title = reason(role);
    control.classList.add("unavailable");
    control.addEventListener(
      "click",
      (event) => {
        event.preventDefault();
        event.stopImmediatePropagation();
        showReason(control, reason(role));
      },
      true,
    );
  }
  return control;
}
