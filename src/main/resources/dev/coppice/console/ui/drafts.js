// What was typed and not yet sent. It lasts as long as the browser's tab, and belongs to one caller.

import { parseJson, writeJson } from "../api/json.js";

const PREFIX = "coppice.draft.";
const OWNER = "coppice.drafts-of";

/** Drafts that the browser's storage had no room for. They last until a reload. */
const overflow = /** @type {Map<string, string>} */ (new Map());

const storedKeys = () => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));

export const draftCount = () => storedKeys().length + overflow.size;

export function discardDrafts() {
  storedKeys().forEach((key) => sessionStorage.removeItem(key));
  overflow.clear();
  sessionStorage.removeItem(OWNER);
}

/**
 * Discards the drafts of anyone else.
 * @param {string} name
 */
export function claimDrafts(name) {
  if (sessionStorage.getItem(OWNER) !== name) {
    discardDrafts();
    sessionStorage.setItem(OWNER, name);
  }
}

/**
 * A place for any value that JSON can hold.
 * @template T
 * @param {string} name
 * @returns {{read(): T | undefined, write(value: T): void, clear(): void}}
 */
export function draft(name) {
  const key = PREFIX + name;
  const owner = sessionStorage.getItem(OWNER);
  function clear() {
    sessionStorage.removeItem(key);
    overflow.delete(key);
  }
  return {
    clear,
    read() {
      const text = overflow.get(key) ?? sessionStorage.getItem(key);
      return text ? /** @type {T} */ (parseJson(text)) : undefined;
    },
    write(value) {
      if (owner === sessionStorage.getItem(OWNER)) {
        clear();
        try {
          sessionStorage.setItem(key, writeJson(value));
        } catch {
          overflow.set(key, writeJson(value));
        }
      }
    },
  };
}
