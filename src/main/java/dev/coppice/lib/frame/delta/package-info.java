/** Reads a Delta table's log and deletion vectors with Delta Kernel. */
@NullMarked
package dev.coppice.lib.frame.delta;

import org.jspecify.annotations.NullMarked;
