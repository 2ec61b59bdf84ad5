/** The request and the result of an {@code evaluate} job, and the plan that the driver is sent. */
@NullMarked
package dev.coppice.messages.evaluate;

import org.jspecify.annotations.NullMarked;
