package dev.coppice.catalog;

import dev.coppice.storage.Location;
import java.time.Instant;

/** A numbered model, which never changes. */
public record ModelVersion(String model, int version, Location bundle, Instant createdAt) {}
