package dev.coppice.driver;

import dev.coppice.frame.Scan;
import dev.coppice.pipeline.Step;
import dev.coppice.pipeline.TablePlan;
import dev.coppice.spec.Device;
import java.util.List;

/**
 * One worker's rows for a whole-table step.
 *
 * @param scans one for each side; the first has the steps that come before
 */
record TableShare(List<Scan> scans, Step step, Device device) {
    TablePlan plan() {
        Scan own = scans.getFirst();
        return new TablePlan(
                own.snapshot().schema(),
                own.steps(),
                (Step.WholeTable) step,
                scans.getLast().snapshot().schema(),
                0);
    }
}
