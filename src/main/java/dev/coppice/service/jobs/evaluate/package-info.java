/** Checks and plans an {@code evaluate} job. */
@NullMarked
package dev.coppice.service.jobs.evaluate;

import org.jspecify.annotations.NullMarked;
