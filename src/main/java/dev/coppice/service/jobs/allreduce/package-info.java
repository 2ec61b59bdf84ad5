/** Passes an {@code allReduce} job to the driver. */
@NullMarked
package dev.coppice.service.jobs.allreduce;

import org.jspecify.annotations.NullMarked;
