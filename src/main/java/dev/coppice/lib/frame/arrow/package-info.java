/** Reads datasets of Arrow IPC files and streams, on the CPU. */
@NullMarked
package dev.coppice.lib.frame.arrow;

import org.jspecify.annotations.NullMarked;
