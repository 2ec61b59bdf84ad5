/** Chooses the parameters of a search's trials from how the earlier ones did. */
@NullMarked
package dev.coppice.lib.search;

import org.jspecify.annotations.NullMarked;
