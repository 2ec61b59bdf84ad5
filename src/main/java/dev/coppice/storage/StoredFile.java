package dev.coppice.storage;

/** A file as it was when listed or written. {@code version} is opaque, and changes when the file does. */
public record StoredFile(Location location, long bytes, String version) {}
