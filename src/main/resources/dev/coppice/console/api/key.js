// The API key or token. It lasts as long as the browser's tab.

const ITEM = "coppice.key";

export const hasKey = () => sessionStorage.getItem(ITEM) !== null;

/**
 * @param {string | null} key
 * @returns {Record<string, string>}
 */
export const authorization = (key = sessionStorage.getItem(ITEM)) => (key ? { Authorization: `Bearer ${key}` } : {});

/** @param {string} key */
export const keepKey = (key) => sessionStorage.setItem(ITEM, key);

export const forgetKey = () => sessionStorage.removeItem(ITEM);
