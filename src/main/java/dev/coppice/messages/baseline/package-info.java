/** The request, the plan and the result of a {@code baseline} job. */
@NullMarked
package dev.coppice.messages.baseline;

import org.jspecify.annotations.NullMarked;
