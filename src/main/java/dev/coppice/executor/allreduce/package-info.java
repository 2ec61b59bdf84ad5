/** A worker's side of an {@code allReduce} job. */
@NullMarked
package dev.coppice.executor.allreduce;

import org.jspecify.annotations.NullMarked;
