/** k-means: finding centres across workers, and the nearest of them for a row, on the CPU and on the GPU. */
@NullMarked
package dev.coppice.kmeans;

import org.jspecify.annotations.NullMarked;
