/** Runs the stages of an {@code evaluate} job, and makes its result of the workers' sums. */
@NullMarked
package dev.coppice.driver.evaluate;

import org.jspecify.annotations.NullMarked;
