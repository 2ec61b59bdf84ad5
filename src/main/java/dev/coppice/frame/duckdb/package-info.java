/** Reads files, and runs pipelines on the CPU, with DuckDB. */
@NullMarked
package dev.coppice.frame.duckdb;

import org.jspecify.annotations.NullMarked;
