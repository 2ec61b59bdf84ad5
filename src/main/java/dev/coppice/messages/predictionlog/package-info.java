/** The files and columns of a prediction log, and what the service asks of the process that keeps them. */
@NullMarked
package dev.coppice.messages.predictionlog;

import org.jspecify.annotations.NullMarked;
