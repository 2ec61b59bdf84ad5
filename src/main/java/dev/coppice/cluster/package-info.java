/** The driver's main, and what each type of job does there and on its workers. Spark schedules, and nothing more. */
@NullMarked
package dev.coppice.cluster;

import org.jspecify.annotations.NullMarked;
