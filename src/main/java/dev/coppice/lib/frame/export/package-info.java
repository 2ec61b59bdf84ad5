/** Reads a dataset's rows in order on the host, and writes them as users take them away. */
@NullMarked
package dev.coppice.lib.frame.export;

import org.jspecify.annotations.NullMarked;
