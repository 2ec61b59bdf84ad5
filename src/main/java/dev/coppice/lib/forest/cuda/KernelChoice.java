package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.SampleRows;
import dev.coppice.lib.forest.Timing;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;

/** Which kernel scores a batch of each size: the one that was fastest on sample rows when the forest was loaded. */
final class KernelChoice {
    private static final int SAMPLE_ROWS = 2048;

    private static final long MAX_BYTES = 256 << 20;

    /** Once the best kernel takes this long, larger batches are not timed. */
    private static final long PATIENCE_NANOS = 5_000_000;

    /** By the least batch that each one takes. */
    private final NavigableMap<Integer, Layout.Variant> variants;

    private KernelChoice(NavigableMap<Integer, Layout.Variant> variants) {
        this.variants = variants;
    }

    /** Times the candidates on batches from about {@code least} rows to {@code wanted}. The first takes any that are smaller. */
    static KernelChoice measure(Gpu gpu, Forest forest, List<Layout.Variant> candidates, int least, int wanted) {
        long rowBytes = (long) forest.features().size() * forest.precision().bytes();
        long outBytes = (long) forest.width(Output.VALUE) * forest.precision().bytes();
        int most = (int) Math.min(wanted, Math.min(MAX_BYTES, gpu.freeBytes() / 4) / (rowBytes + outBytes));
        if (candidates.size() == 1 || most < least) {
            return choose(candidates, least, 0, (_, _) -> 0);
        }
        try (DeviceMemory memory = gpu.allocate(most * (rowBytes + outBytes));
                GpuStream stream = new GpuStream(gpu)) {
            gpu.copyToDevice(
                    SampleRows.of(forest, Math.min(most, SAMPLE_ROWS), 0).data(), memory.address());
            for (int filled = SAMPLE_ROWS; filled < most; filled *= 2) {
                stream.copy(
                        memory.address() + filled * rowBytes,
                        memory.address(),
                        Math.min(filled, most - filled) * rowBytes);
            }
            return choose(
                    candidates,
                    least,
                    most,
                    (variant, rows) -> Timing.BRIEF.fastest(() -> {
                        variant.launch()
                                .accept(
                                        stream,
                                        new Launch(
                                                memory.address(),
                                                forest.precision(),
                                                rows,
                                                forest.link(Output.VALUE),
                                                memory.address() + most * rowBytes));
                        stream.synchronize();
                    }));
        }
    }

    /** Tries batches that double in size, up to {@code most} rows. */
    static KernelChoice choose(
            List<Layout.Variant> candidates, int least, int most, ToLongBiFunction<Layout.Variant, Integer> nanos) {
        NavigableMap<Integer, Layout.Variant> chosen = new TreeMap<>(Map.of(0, candidates.getFirst()));
        long best = 0;
        for (int shift = Integer.numberOfLeadingZeros(least) - Integer.numberOfLeadingZeros(most);
                shift >= 0 && best < PATIENCE_NANOS;
                shift--) {
            int rows = most >> shift;
            best = Long.MAX_VALUE;
            for (Layout.Variant candidate : candidates) {
                long time = nanos.applyAsLong(candidate, rows);
                if (time < best) {
                    best = time;
                    chosen.put(rows - rows / 4, candidate);
                }
            }
        }
        return new KernelChoice(chosen);
    }

    Layout.Variant forRows(int rows) {
        return variants.floorEntry(rows).getValue();
    }

    boolean uses(Layout layout) {
        return variants.values().stream().anyMatch(variant -> variant.layout().equals(layout));
    }
}
