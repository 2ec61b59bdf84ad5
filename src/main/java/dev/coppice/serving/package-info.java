/** Loaded models, the routing of references to versions, and batching. Nothing on the predict path touches the database. */
@NullMarked
package dev.coppice.serving;

import org.jspecify.annotations.NullMarked;
