/** A request that the service refused, with the fields of its problem. */
export class ApiError extends Error {
  /** @param {Api.Refusal} problem */
  constructor({ detail, status, code, pointer, parameter, step, line, character }) {
    super(detail);
    this.status = status;
    this.code = code;
    /** A JSON Pointer to the part of the request that is at fault, if one is. A query parameter reads as `/name`. */
    this.pointer = pointer ?? (parameter && `/${parameter}`);
    /** The index of the step that is at fault. `line` and `character` place a syntax error in it, from 1. */
    this.step = step;
    this.line = line;
    this.character = character;
  }
}
