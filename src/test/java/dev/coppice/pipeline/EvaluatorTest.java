package dev.coppice.pipeline;

import dev.coppice.table.Batch;
import java.util.List;

class EvaluatorTest extends PipelineConformance {
    @Override
    protected List<List<String>> run(Batch input, List<Step> steps) {
        return Tables.evaluate(input, steps);
    }
}
