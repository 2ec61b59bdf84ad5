/** Submits jobs at the times of a cron expression. */
@NullMarked
package dev.coppice.service.schedules;

import org.jspecify.annotations.NullMarked;
