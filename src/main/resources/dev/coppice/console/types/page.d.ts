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

interface Window {
  showSaveFilePicker?(options: { suggestedName: string }): Promise<FileSystemFileHandle>;
}

type Role = "predict" | "read" | "write" | "admin";

/** What a page is built from. The address `#/models/fare@3/drift?by=day` has the name `fare@3` and the tab `drift`. */
interface Visit {
  name: string | undefined;
  tab: string | undefined;
  /** Any parts of the path after the tab. */
  rest: string[];
  query: URLSearchParams;
  /** Aborted when the page is left. */
  signal: AbortSignal;
}

/** What a form holds beside its controls, as a value that JSON can hold. */
interface DraftState {
  read(): unknown;
  restore(saved: any): void;
}

interface FormOptions {
  /** The name of its draft: by default from the page's path and the verb or title. `false` keeps none. */
  draft?: string | false;
  state?: DraftState;
  /** Of a form that keeps its draft itself: whether anything has been typed, and how to discard that. */
  ownDraft?: { exists(): boolean; discard(): unknown };
  /** Whether the draft outlasts a success, as that of a form which is sent again and again. */
  keep?: boolean;
  /** The role that sending it needs. */
  role?: Role;
  /** Adds a fold with the request as curl and as Python. */
  request?: () => ShownRequest;
}

interface ShownRequest {
  /** POST by default. */
  method?: "GET" | "POST" | "PUT" | "DELETE";
  route: string;
  body?: unknown;
  /** The name of a file that is the body. */
  file?: string;
  /** Lines that use `client`, where it has a better call than `run` or `request`. A file needs them. */
  python?: string;
}

type Suggestion = { value: string; about?: string };
