/** Prediction logs after the replicas have written them: their settings, compaction, retention, labels and metrics. */
@NullMarked
package dev.coppice.service.predictionlog;

import org.jspecify.annotations.NullMarked;
