// The functions that an expression completes, each with its arguments.

/** @type {(args: string, names: string) => [string, string][]} */
const each = (args, names) => names.split(" ").map((name) => [name, `${name}(${args})`]);

/** @type {Record<string, string>} */
export const FUNCTIONS = Object.fromEntries([
  ...each("a, b, …", "coalesce least greatest concat"),
  ...each("x, value", "nullif"),
  ...each("x", "abs floor ceil sqrt ln log1p exp sin cos tan asin acos atan radians degrees"),
  ...each("x[, digits]", "round"),
  ...each("x, y", "pow"),
  ...each("y, x", "atan2"),
  ...each("", "pi"),
  ...each("lat1, lon1, lat2, lon2", "haversine_km"),
  ...each("text", "lower upper trim length"),
  ...each("text, start[, count]", "substr"),
  ...each("text, 'old', 'new'", "replace"),
  ...each("text, 'delimiter', n", "split_part"),
  ...each("text, 'pattern'[, group]", "regexp_extract"),
  ...each("time", "year quarter month day hour minute second dayofyear isodow week isoyear"),
  ...each("from, to", "seconds_between"),
  ...each("'unit', time", "date_trunc"),
  ...each("time, 'zone'", "from_utc_timestamp to_utc_timestamp"),
  ...each("x AS type", "CAST"),
]);

/** @type {Record<string, string>} */
export const AGGREGATES = Object.fromEntries([...each("x", "sum mean min max"), ...each("* or x", "count")]);

/** @type {Record<string, string>} */
export const WINDOW_FUNCTIONS = {
  ...AGGREGATES,
  ...Object.fromEntries([
    ...each("x[, rows[, default]]", "lag lead"),
    ...each("", "row_number rank dense_rank percent_rank cume_dist"),
    ...each("n", "ntile"),
    ...each("x", "first last"),
  ]),
};
