/** The service's side of a {@code baseline} job. */
@NullMarked
package dev.coppice.service.jobs.baseline;

import org.jspecify.annotations.NullMarked;
