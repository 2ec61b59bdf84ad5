/** The pool of workers, and the stages that run on it. Spark schedules, and nothing more. */
@NullMarked
package dev.coppice.cluster;

import org.jspecify.annotations.NullMarked;
