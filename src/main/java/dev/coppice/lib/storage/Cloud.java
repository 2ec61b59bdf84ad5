package dev.coppice.lib.storage;

import java.util.Locale;

/** The clouds that a URI can name. */
public enum Cloud {
    AZURE,
    GCS,
    S3;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
