/** Turns a training or tuning request into a task, refusing whatever can be refused without reading a row. */
@NullMarked
package dev.coppice.jobs.plan;

import org.jspecify.annotations.NullMarked;
