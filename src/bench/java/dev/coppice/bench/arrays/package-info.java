/** The problems of {@code coppice bench arrays}, and the vendors' libraries that solve them. */
@NullMarked
package dev.coppice.bench.arrays;

import org.jspecify.annotations.NullMarked;
