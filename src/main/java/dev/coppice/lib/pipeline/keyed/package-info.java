/** Compiles the steps that keep a table by key: {@code lookup}, {@code targetEncode} and {@code groupStats}. */
@NullMarked
package dev.coppice.lib.pipeline.keyed;

import org.jspecify.annotations.NullMarked;
