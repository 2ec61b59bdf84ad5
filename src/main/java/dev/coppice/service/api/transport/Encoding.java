package dev.coppice.service.api.transport;

import java.util.Locale;

/** How a body or a gRPC message is compressed. */
public enum Encoding {
    GZIP,
    /** With zlib's header and checksum. */
    DEFLATE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
