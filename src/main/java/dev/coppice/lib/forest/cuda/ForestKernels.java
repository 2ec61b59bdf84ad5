package dev.coppice.lib.forest.cuda;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.KernelSource;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SplitColumns;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The compiled kernels. They depend on no model, so a process compiles them once, side by side. */
final class ForestKernels {
    private static final int COLUMN_NONZERO = 1;
    private static final int COLUMN_CATEGORY = 2;

    /** A kernel with the constants of its layout. */
    enum Source {
        COMPACT_WIDE("compact", CompactLayout.constants(CompactLayout.FEW_ROWS)),
        COMPACT("compact", CompactLayout.constants(CompactLayout.MANY_ROWS)),
        RANKED("ranked", RankedLayout.constants()),
        SUBTREES("subtrees", SubtreeLayout.constants()),
        WALK("walk", WalkLayout.constants()),
        SHAP("shap", CudaShap.constants());

        private final String file;

        @SuppressWarnings("ImmutableEnumChecker") // it is made by Map.of
        private final Map<String, Integer> constants;

        Source(String file, Map<String, Integer> constants) {
            this.file = file;
            this.constants = constants;
        }
    }

    /** SHAP values are computed in float64 for any forest. */
    static final Key SHAP = new Key(Source.SHAP, Precision.FLOAT64, false);

    /**
     * One compilation of a source file.
     *
     * @param plain whether the rarer kinds of split are left out
     */
    record Key(Source file, Precision precision, boolean plain) {
        KernelSource source() {
            Map<String, Object> macros = new HashMap<>(file.constants);
            macros.put("SUM", precision == Precision.FLOAT32 ? "float" : "double");
            macros.put("PLAIN", plain);
            macros.put("ZERO", Tree.ZERO);
            macros.put("LEAST_GAP", Link.LEAST_GAP);
            macros.put("COLUMN_NONZERO", COLUMN_NONZERO);
            macros.put("COLUMN_CATEGORY", COLUMN_CATEGORY);
            for (Link.Kind kind : Link.Kind.values()) {
                macros.put("LINK_" + kind.name(), code(kind));
            }
            macros.putAll(RowBlocks.CONSTANTS);
            return new KernelSource(
                    ForestKernels.class, List.of("common.cuh", "blocks.cuh", file.file + ".cu"), macros);
        }
    }

    private final Map<Key, GpuModule> modules = new HashMap<>();

    /** Pushes onto {@code releases} what unloads each module. */
    ForestKernels(Gpu gpu, Deque<Runnable> releases) {
        List<Key> keys = keys();
        List<byte[]> cubins = keys.parallelStream()
                .map(key -> key.source().compile(gpu.architecture()))
                .toList();
        for (int i = 0; i < keys.size(); i++) {
            GpuModule module = new GpuModule(gpu, cubins.get(i));
            releases.push(module::close);
            modules.put(keys.get(i), module);
        }
    }

    static List<Key> keys() {
        List<Key> keys = new ArrayList<>(List.of(SHAP));
        for (Source file : EnumSet.complementOf(EnumSet.of(Source.SHAP))) {
            for (Precision precision : Precision.values()) {
                keys.add(new Key(file, precision, true));
                if (file != Source.SUBTREES) {
                    keys.add(new Key(file, precision, false));
                }
            }
        }
        return keys;
    }

    @SuppressWarnings("EnumOrdinal") // the kernels are compiled with these same numbers
    static int code(Link.Kind kind) {
        return kind.ordinal();
    }

    static int code(SplitColumns.Column column) {
        return switch (column.kind()) {
            case CATEGORY -> COLUMN_CATEGORY;
            case NONZERO_NUMBER -> COLUMN_NONZERO;
            case NUMBER, LEAF -> 0;
        };
    }

    GpuModule module(Key key) {
        return requireNonNull(modules.get(key));
    }

    /** A scoring kernel, which has the name of its file. */
    GpuModule.Kernel find(Source file, Precision precision, boolean plain) {
        return module(new Key(file, precision, plain)).kernel(file.file);
    }
}
