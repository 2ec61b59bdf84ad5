package dev.coppice.lib.pipeline.expression;

/**
 * The primitives that every step and function is lowered to. Each executor has one exhaustive switch over them, so a
 * new one fails to compile until all have it.
 *
 * <p>Booleans aside, an executor needs three kinds of value: doubles, strings, and longs, which are integers and
 * timestamps alike. Unless said otherwise a result is missing when an argument is. A double that is NaN is missing
 * too; an executor that also has nulls may keep the two apart, since {@link #DEFINED} stands wherever they would differ.
 */
public enum Op {
    /** The raw column named by the value. Never NaN. */
    INPUT,
    /** The value: a {@code Long} (0 or 1 for a boolean), a {@code Double}, a {@code String}, or null. */
    LITERAL,
    /** The row's number in its file, from 0. */
    ROW,
    /** {@link Expr#fileKey} of the file's place in the snapshot: a hash of it, or with no value the place itself. */
    FILE_KEY,

    // Doubles, as in IEEE 754 and C.
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    POWER,
    ATAN2,
    ABS,
    FLOOR,
    CEIL,
    SQRT,
    /** The natural logarithm of a positive number. */
    LN,
    EXP,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    /** Turns NaN into null. */
    DEFINED,

    // Longs. In no row does one overflow, even in a branch that is not taken. Division is by a positive literal.
    ADD_LONG,
    MULTIPLY_LONG,
    /** Rounds toward zero. */
    DIVIDE_LONG,
    REMAINDER_LONG,
    BIT_AND,
    BIT_XOR,
    /** Keeps the sign. */
    SHIFT_RIGHT,

    // Two values of one type. Strings are ordered by code point.
    EQUAL,
    LESS,
    LESS_OR_EQUAL,

    NOT,
    /** False if either is false, even when the other is missing. */
    AND,
    /** True if either is true, even when the other is missing. */
    OR,
    /** Never missing. */
    IS_MISSING,
    /** The second argument where the first is true, and else the third. */
    IF,
    /** The first argument, or where that is missing the second. */
    COALESCE,
    /** The argument's index in {@link Expr#keys}, or missing. Not for booleans. */
    LOOKUP,
    /** The argument's code in the {@code Vocabulary} of {@link Expr#codes}. Never missing, and not for booleans. */
    CODE,
    /** The value in the argument's row of the {@code TableColumn} of {@link Expr#column}. Never NaN. */
    GATHER,
    /** {@code Timeline.rowsBefore} in {@link Expr#timeline}, for a code that is never missing and a time. */
    SEARCH,
    /** The value that {@link Ranges} has for the argument: a long, or a double in its canonical form. */
    RANGE_LOOKUP,
    /** What a step will make of the arguments once it is fitted. It is never run. */
    UNFITTED,

    /** From a boolean or a long. */
    TO_DOUBLE,
    /** From a boolean, or from a double that is in range, rounding toward zero. */
    TO_LONG,
    LONG_TEXT,
    DOUBLE_TEXT,
    /** Of a timestamp in the years 1 to 9999. */
    TIMESTAMP_TEXT,
    // These read what table.Cells and table.Timestamps read. Other text is missing.
    PARSE_LONG,
    PARSE_DOUBLE,
    PARSE_TIMESTAMP,

    CONCAT,
    /** Code point by code point. */
    LOWER,
    UPPER,
    /** Of spaces only. */
    TRIM,
    /** In code points. */
    LENGTH,
    /** The code points from the second argument up to the third, where 0 &le; second &le; third &le; 2^30. */
    SLICE,
    /** The value is the pattern, in which a backslash escapes the next character. */
    LIKE,
    /** From the left, and without overlap. The value is a {@link StringFunctions.Replacement}. */
    REPLACE,
    /** The value is a {@link StringFunctions.Part}. One that is not there is the empty string. */
    SPLIT_PART,
    /** The value is a {@link Regex}. With no match it gives the empty string. */
    REGEXP_EXTRACT,
    /** The first 18 hex digits of the MD5 of the UTF-8, read as a decimal number with a to f as 0 to 5. Never given a missing value. */
    TEXT_HASH
}
