/** An Azure virtual machine scale set, through the management SDK. */
@NullMarked
package dev.coppice.service.machines.azure;

import org.jspecify.annotations.NullMarked;
