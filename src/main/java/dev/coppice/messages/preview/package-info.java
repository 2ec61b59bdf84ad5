/** The request and the answer of a preview of steps. */
@NullMarked
package dev.coppice.messages.preview;

import org.jspecify.annotations.NullMarked;
