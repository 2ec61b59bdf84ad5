/** What an element may hold. Text is only ever text, and what is falsy is left out. */
type Child = Node | string | false | null | undefined | Child[];

type Fact = [name: Child, value: Child] | false | undefined;

type Tone = "good" | "busy" | "warn" | "bad";

/** Some fields of a form, and the part of a request that they give. */
type Section = { view: Child; read(): Record<string, unknown> };

/** ECMAScript 2026's access to the source text of JSON. */
interface JSON {
  parse(text: string, reviver: (key: string, value: unknown, context?: { source?: string }) => unknown): unknown;
  rawJSON(text: string): unknown;
}
