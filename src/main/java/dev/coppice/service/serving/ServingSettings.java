package dev.coppice.service.serving;

import dev.coppice.lib.drift.Window;
import dev.coppice.lib.forest.engine.Placement;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** How predictions are served. */
@ConfigMapping(prefix = "coppice.serving")
public interface ServingSettings {
    /**
     * Where models run: {@code cuda}, {@code cpu}, or {@code auto}, which sends each batch where it was measured to be
     * faster.
     */
    @WithDefault("auto")
    Placement device();

    /** The host and GPU memory that loaded models may hold together. By default, a third of the Java heap. */
    Optional<MemorySize> modelMemory();

    /** Whether requests of a few rows that arrive together are scored together, for the models that a GPU then scores faster. */
    @WithDefault("true")
    boolean groupRequests();

    /** The bytes of features that may wait for one model before it answers 429. */
    @WithDefault("256M")
    MemorySize queueSize();

    /** The largest body of a prediction request. By default 128M, or a sixteenth of the heap if that is less. */
    Optional<MemorySize> maxBodySize();

    /**
     * The memory of all large prediction requests under way and their unread answers. Past it the answer is 429. By
     * default a sixteenth of the heap; the other routes share an eighth.
     */
    Optional<MemorySize> bodyMemory();

    /** The bytes of requests that may wait for shadows. More copies are dropped, and no caller is told. */
    @WithDefault("32M")
    MemorySize shadowMemory();

    /** The bytes of rows that may wait to be written to prediction logs. More are dropped and counted. */
    @WithDefault("64M")
    MemorySize logMemory();

    /** How far back traffic counts as recent for drift: {@code hour}, {@code day} or {@code week}. */
    @WithDefault("hour")
    Window driftWindow();

    /** Whether the route that the serving benchmark uses as its baseline exists. */
    @WithDefault("false")
    boolean idleRoute();
}
