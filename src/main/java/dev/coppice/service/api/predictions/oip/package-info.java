/**
 * The Open Inference Protocol, over HTTP with its binary tensor extension and over gRPC. The two forms differ only in
 * how they read a request and write an answer. docs/reference/inference.proto has the numbers of the messages' fields.
 */
@NullMarked
package dev.coppice.service.api.predictions.oip;

import org.jspecify.annotations.NullMarked;
