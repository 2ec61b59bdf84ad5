/** HTTP resources, wire formats and errors. Resources stay thin: they read a request, make one call, and shape the answer. */
@NullMarked
package dev.coppice.api;

import org.jspecify.annotations.NullMarked;
