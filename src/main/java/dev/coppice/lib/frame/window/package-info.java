/** Computes a window over sorted rows that lie in scratch files, for a partition that DuckDB's own operator cannot hold. */
@NullMarked
package dev.coppice.lib.frame.window;

import org.jspecify.annotations.NullMarked;
