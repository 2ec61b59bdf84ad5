/** Some JSON object of a request, whose shape the service checks. */
type Doc = Record<string, any>;

/** How a value that is typed on one line is written and read. */
interface Syntax {
  /** Undefined if the value cannot be written so. */
  write(value: any): string | undefined;
  read(text: string): unknown;
}

/** One field of a request, and how a form shows it. */
interface FieldSpec {
  /** Its path, with slashes. A first part that starts with `$` is the form's own, and is not in the request as such. */
  key: string;
  label: string;
  kind:
    | "text"
    | "name"
    | "flag"
    | "choice"
    | "column"
    | "columns"
    | "expression"
    | "dataset"
    | "datasets"
    | "model"
    | "pipeline"
    | "pairs";
  /** Of a text. By default it is taken as it is typed. */
  syntax?: Syntax;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  /** Of a choice, where undefined leaves the field out. For a text they are suggestions. */
  options?: [value: unknown, text: string][];
  /** Its columns are those of the dataset that the step names. */
  other?: boolean;
  /** The functions that an expression completes beside the usual ones. */
  calls?: Record<string, string>;
  /** Of pairs: the two sides of each. If the value is not required, the name stands in for it. */
  names?: Side;
  values?: Side;
  /** Of a step: it is folded away until it has a value. */
  more?: boolean;
  /** It is shown and sent only while this holds. */
  when?: (values: Doc) => boolean;
}

type Side = Omit<FieldSpec, "key">;

/** The columns that a field can name. */
type Scope = (spec: Side) => Promise<Api.Column[]>;

/** What a form holds: its fields' values by their keys, and the parts of the request that it has no field for. */
type FormState = { values: Doc; kept: [path: string[], value: unknown][] };

interface StepSpec {
  /** Its key in JSON. */
  type: string;
  title: string;
  about: string;
  /** A field with an empty key is the whole body. */
  fields: FieldSpec[];
  /** Of two entries with one type, this is the one whose body has that field. */
  marker?: string;
  /** The body of a new step. */
  start?: Doc;
  /** The field that a bare list stands for. */
  bare?: string;
  says(body: any): string;
}

type StepGroup = { title: string; reach: "row" | "fitted" | "table"; steps: StepSpec[] };
