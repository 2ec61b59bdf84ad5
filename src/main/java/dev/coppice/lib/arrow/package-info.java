/**
 * Arrow's IPC format, to and from Coppice's columns. Apache's generated classes read and write the messages. The buffers
 * are decoded here, on the heap, since Apache's vectors allocate native memory by lengths that the sender chooses.
 */
@NullMarked
package dev.coppice.lib.arrow;

import org.jspecify.annotations.NullMarked;
