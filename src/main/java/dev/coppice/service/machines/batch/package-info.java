/** Slurm and Grid Engine, through their commands. A machine is one batch job that runs a worker. */
@NullMarked
package dev.coppice.service.machines.batch;

import org.jspecify.annotations.NullMarked;
