/** Shows jobs as runs on the MLflow tracking server that the configuration names. */
@NullMarked
package dev.coppice.service.tracking;

import org.jspecify.annotations.NullMarked;
