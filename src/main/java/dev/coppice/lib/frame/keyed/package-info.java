/** Makes the tables of keyed steps from the groups that an executor gives, in the same way for every device. */
@NullMarked
package dev.coppice.lib.frame.keyed;

import org.jspecify.annotations.NullMarked;
