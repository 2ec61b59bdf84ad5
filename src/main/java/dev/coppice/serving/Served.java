package dev.coppice.serving;

import dev.coppice.catalog.ModelVersion;
import dev.coppice.model.Model;

/** The version that a reference stood for when a request came, loaded. */
public record Served(ModelVersion version, LoadedModel loaded) {
    public Model model() {
        return loaded.model();
    }
}
