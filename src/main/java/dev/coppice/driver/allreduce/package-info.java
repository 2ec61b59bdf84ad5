/** The driver's side of an {@code allReduce} job. */
@NullMarked
package dev.coppice.driver.allreduce;

import org.jspecify.annotations.NullMarked;
