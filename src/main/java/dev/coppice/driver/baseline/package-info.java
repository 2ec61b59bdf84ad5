/** The {@code baseline} job on the driver. */
@NullMarked
package dev.coppice.driver.baseline;

import org.jspecify.annotations.NullMarked;
