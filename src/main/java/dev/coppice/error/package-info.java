/** The one exception type, and its codes. */
@NullMarked
package dev.coppice.error;

import org.jspecify.annotations.NullMarked;
