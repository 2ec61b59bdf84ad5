/** The driver's main, and what each type of job does there and on its workers. */
@NullMarked
package dev.coppice.driver;

import org.jspecify.annotations.NullMarked;
