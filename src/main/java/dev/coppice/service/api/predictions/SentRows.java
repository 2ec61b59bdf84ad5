package dev.coppice.service.api.predictions;

import dev.coppice.lib.table.Batch;
import org.jspecify.annotations.Nullable;

/** What a body holds for a model, and its ids if the request names a column of them. */
record SentRows(Batch inputs, @Nullable Ids ids) {}
