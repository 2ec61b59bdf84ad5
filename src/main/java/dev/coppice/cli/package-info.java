/** The service's entry point, and the demo, which is a client of the HTTP API like any other. */
@NullMarked
package dev.coppice.cli;

import org.jspecify.annotations.NullMarked;
