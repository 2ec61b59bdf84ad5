/** Compiles the steps that need a whole table: grouping, joining, sorting, windows and unions. */
@NullMarked
package dev.coppice.lib.pipeline.table;

import org.jspecify.annotations.NullMarked;
