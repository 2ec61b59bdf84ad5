/** The request and the result of an {@code allReduce} job. */
@NullMarked
package dev.coppice.messages.allreduce;

import org.jspecify.annotations.NullMarked;
