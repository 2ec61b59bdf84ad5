/** The task of a {@code baseline} job. */
@NullMarked
package dev.coppice.executor.baseline;

import org.jspecify.annotations.NullMarked;
