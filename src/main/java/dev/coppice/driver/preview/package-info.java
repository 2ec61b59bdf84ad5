/** Shows a dataset's rows: a page of them as they are, or a sample of them after some steps. */
@NullMarked
package dev.coppice.driver.preview;

import org.jspecify.annotations.NullMarked;
