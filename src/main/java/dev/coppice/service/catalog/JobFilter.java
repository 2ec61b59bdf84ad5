package dev.coppice.service.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which jobs to list. A job must match each field that is given, in any of its states and types, and in all of its tags. */
public record JobFilter(
        List<JobState> states,
        List<String> types,
        @Nullable String model,
        @Nullable String dataset,
        @Nullable String pipeline,
        List<String> tags,
        @Nullable String caller) {}
