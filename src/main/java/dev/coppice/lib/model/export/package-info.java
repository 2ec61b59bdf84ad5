/** A model as the folder that another tool serves: a repository for Triton, or an MLflow model. */
@NullMarked
package dev.coppice.lib.model.export;

import org.jspecify.annotations.NullMarked;
