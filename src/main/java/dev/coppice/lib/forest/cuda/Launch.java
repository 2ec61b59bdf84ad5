package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Precision;

/** What one kernel launch reads and writes, by addresses that the GPU can reach. */
record Launch(long input, Precision precision, int rows, Link link, long out) {}
