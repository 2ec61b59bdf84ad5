package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Precision;

/**
 * What one kernel launch reads and writes, by addresses that the GPU can reach.
 *
 * @param load how many rows the GPU will have at once, with those of neighbouring launches
 */
record Launch(long input, Precision precision, int rows, int load, Link link, long out) {
    Launch(long input, Precision precision, int rows, Link link, long out) {
        this(input, precision, rows, rows, link, out);
    }
}
