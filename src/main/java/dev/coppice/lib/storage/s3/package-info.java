/** Amazon S3, and stores that speak its API. Only this package uses AWS's SDK. */
@NullMarked
package dev.coppice.lib.storage.s3;

import org.jspecify.annotations.NullMarked;
