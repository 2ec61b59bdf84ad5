/** Steps and expressions, their compiled form that every executor runs, and the in-JVM evaluator. */
@NullMarked
package dev.coppice.pipeline;

import org.jspecify.annotations.NullMarked;
