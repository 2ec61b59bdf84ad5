// The options with which files are read.

import { choice, column, figure, flag, pairs, REQUIRED, text, TYPES, words } from "../requests/specs.js";
import { MARK } from "../requests/syntax.js";

const DETECT = /** @type {[undefined, string]} */ ([undefined, "Detect"]);

/** Those that JSON Lines has too. */
const OF_ANY_TEXT = ["nullValues", "dateFormat", "onBadRow", "encoding", "skipLines"].map((key) => `csv/${key}`);

export const CSV_OPTIONS = [
  text("csv/delimiter", "Delimiter", {
    syntax: MARK,
    placeholder: "Detect",
    options: [
      [",", "Comma"],
      [";", "Semicolon"],
      [String.raw`\t`, "Tab"],
      ["|", "Pipe"],
    ],
  }),
  choice("csv/header", "First row", [DETECT, [true, "Column names"], [false, "Values"]]),
  words("csv/nullValues", "Text that means missing", { placeholder: "Such as -, n.a.", hint: "Separated by commas" }),
  choice("csv/decimal", "Decimal mark", [DETECT, [".", "Point, as in 1.5"], [",", "Comma, as in 1,5"]]),
  choice("csv/thousands", "Thousands mark", [
    DETECT,
    [",", "Comma"],
    [".", "Point"],
    [" ", "Space"],
    ["'", "Apostrophe"],
  ]),
  text("csv/dateFormat", "Date format", {
    placeholder: "Detect",
    options: [
      ["%d/%m/%Y", "31/12/2024"],
      ["%m/%d/%Y", "12/31/2024"],
      ["%d.%m.%Y", "31.12.2024"],
      ["%Y%m%d", "20241231"],
    ],
  }),
  text("csv/encoding", "Encoding", {
    placeholder: "utf-8",
    options: [
      ["utf-8", "Most files"],
      ["windows-1252", "Western European, from Windows"],
      ["utf-16", "Excel's Unicode text"],
      ["shift_jis", "Japanese"],
      ["gb18030", "Chinese"],
    ],
  }),
  choice("csv/quote", "Quote", [DETECT, ['"', "Double quote"], ["'", "Single quote"], ["", "None"]]),
  figure("csv/skipLines", "Lines above the table", { placeholder: "Detect" }),
  figure("csv/footerLines", "Lines below the table", { placeholder: "Detect" }),
  words("csv/columns", "Column names", { placeholder: "The first row's" }),
  choice("csv/onBadRow", "On a bad row", [
    [undefined, "Fail the job"],
    ["skip", "Skip and count it"],
  ]),
  flag("csv/padShortRows", "A short row ends in missing values"),
];

export const COLUMN_OPTIONS = [
  pairs("types", "Types", column("", "Column"), choice("", "Read it as", TYPES, REQUIRED)),
  pairs("rename", "Names", column("", "Name in the file", { other: true }), text("", "New name", REQUIRED)),
];

/** @param {string} format */
export const textOptions = (format) =>
  CSV_OPTIONS.filter(({ key }) => format === "csv" || (format === "jsonl" && OF_ANY_TEXT.includes(key)));
