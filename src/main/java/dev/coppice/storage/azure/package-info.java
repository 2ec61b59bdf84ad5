/** Azure Data Lake Storage and Blob Storage, through Microsoft's SDK. */
@NullMarked
package dev.coppice.storage.azure;

import org.jspecify.annotations.NullMarked;
