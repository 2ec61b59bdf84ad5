/** The tasks of an {@code evaluate} job, and the sums that they keep of several versions' predictions. */
@NullMarked
package dev.coppice.executor.evaluate;

import org.jspecify.annotations.NullMarked;
