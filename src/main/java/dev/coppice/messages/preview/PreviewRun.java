package dev.coppice.messages.preview;

import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.transform.TransformResult;
import java.util.List;
import java.util.Map;

/**
 * What came of running steps on samples.
 *
 * @param samples by dataset
 */
public record PreviewRun(
        DriverRequest.TextRows head, TransformResult result, Map<String, SampleSize> samples, List<String> warnings) {}
