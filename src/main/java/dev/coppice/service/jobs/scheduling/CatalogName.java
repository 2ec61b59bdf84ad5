package dev.coppice.service.jobs.scheduling;

import dev.coppice.lib.storage.Location;

/** Something that jobs read or write by its name. */
public record CatalogName(String kind, String name) {

    public static CatalogName dataset(String name) {
        return new CatalogName("dataset", name);
    }

    /** The model of a reference such as {@code fare@3}. */
    public static CatalogName model(String reference) {
        return new CatalogName("model", reference.split("@", 2)[0]);
    }

    public static CatalogName pipeline(String reference) {
        return new CatalogName("pipeline", reference.split("@", 2)[0]);
    }

    /** A folder of the user's own, through whichever connection it is reached. */
    public static CatalogName folder(Location folder) {
        return new CatalogName("folder", folder.uri());
    }

    @Override
    public String toString() {
        return "the " + kind + " '" + name + "'";
    }
}
