/** The command line's calls on a running service: {@code coppice upload}, {@code train} and the others. */
@NullMarked
package dev.coppice.service.cli.commands;

import org.jspecify.annotations.NullMarked;
