/** Machines on demand: the autoscaler, and what it asks of a cloud or a batch system. To the driver they are the members of a standalone pool. */
@NullMarked
package dev.coppice.service.machines;

import org.jspecify.annotations.NullMarked;
