/** Turns what replicas have logged into Parquet, gives it its labels, and measures it. It needs no Spark. */
@NullMarked
package dev.coppice.driver.predictionlog;

import org.jspecify.annotations.NullMarked;
