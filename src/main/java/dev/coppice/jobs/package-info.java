/** The job queue, a job's life cycle, and the driver process that does the work. */
@NullMarked
package dev.coppice.jobs;

import org.jspecify.annotations.NullMarked;
