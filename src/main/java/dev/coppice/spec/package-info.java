/** Records that cross processes: dataset snapshots, job requests, events and results. */
@NullMarked
package dev.coppice.spec;

import org.jspecify.annotations.NullMarked;
