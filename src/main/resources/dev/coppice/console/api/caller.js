// Who is signed in. It is known before any page is built.

/** @type {Role[]} */
const ROLES = ["predict", "read", "write", "admin"];

/** @type {Api.Caller | undefined} */
let present;

export const caller = () => present;

/** @param {Api.Caller | undefined} known */
export const setCaller = (known) => void (present = known);

/**
 * Whether the caller has this role or a higher one.
 * @param {Role} role
 */
export const can = (role) => present !== undefined && ROLES.indexOf(present.role) >= ROLES.indexOf(role);
