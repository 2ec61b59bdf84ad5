/**
 * gRPC on the HTTP port, behind the same TLS and access filter. Its calls are routes of the HTTP/2 server, and its
 * messages are read where they lie, so that a call has the memory budget and the deadlines of any other prediction.
 */
@NullMarked
package dev.coppice.service.api.grpc;

import org.jspecify.annotations.NullMarked;
