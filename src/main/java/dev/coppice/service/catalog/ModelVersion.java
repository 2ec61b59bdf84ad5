package dev.coppice.service.catalog;

import dev.coppice.lib.storage.Location;
import java.time.Instant;

/** A numbered model, which never changes. */
public record ModelVersion(String model, int version, Location bundle, Instant createdAt) {
    ArtifactId id() {
        return ArtifactId.model(model, version);
    }
}
