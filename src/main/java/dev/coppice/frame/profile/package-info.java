/** Summaries of columns that take bounded memory, and that merge across workers. */
@NullMarked
package dev.coppice.frame.profile;

import org.jspecify.annotations.NullMarked;
