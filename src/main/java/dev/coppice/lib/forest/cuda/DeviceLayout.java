package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A layout's arrays in one device allocation: the intercepts, then those given. */
final class DeviceLayout implements AutoCloseable {

    private final Forest forest;
    private final DeviceArrays memory;

    DeviceLayout(Gpu gpu, Forest forest, List<MemorySegment> arrays) {
        this.forest = forest;
        int outputs = forest.width(Output.MARGIN);
        double[] intercepts =
                IntStream.range(0, outputs).mapToDouble(forest::intercept).toArray();
        List<MemorySegment> parts = new ArrayList<>(List.of(MemorySegment.ofArray(intercepts)));
        parts.addAll(arrays);
        memory = new DeviceArrays(gpu, parts);
    }

    /** A kernel's arguments: the launch, the forest's shape, the address of each array, and then {@code own}. */
    long[] arguments(Launch launch, long... own) {
        long[] common = {
            launch.input(),
            launch.precision() == Precision.FLOAT64 ? 1 : 0,
            launch.rows(),
            launch.out(),
            ForestKernels.code(launch.link().kind()),
            Double.doubleToRawLongBits(launch.link().scale()),
            forest.features().size(),
            forest.width(Output.MARGIN),
            Double.doubleToRawLongBits(forest.library().categoryFloor())
        };
        int arrays = memory.count();
        long[] all = Arrays.copyOf(common, common.length + arrays + own.length);
        for (int i = 0; i < arrays; i++) {
            all[common.length + i] = memory.address(i);
        }
        System.arraycopy(own, 0, all, common.length + arrays, own.length);
        return all;
    }

    long bytes() {
        return memory.bytes();
    }

    @Override
    public void close() {
        memory.close();
    }
}
