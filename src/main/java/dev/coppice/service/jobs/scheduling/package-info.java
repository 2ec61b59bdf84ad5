/**
 * Which queued job starts next, on which workers and with how much of their memory. It reads neither the catalog nor a
 * clock, and asks nothing of the driver.
 */
@NullMarked
package dev.coppice.service.jobs.scheduling;

import org.jspecify.annotations.NullMarked;
