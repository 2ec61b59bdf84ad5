package dev.coppice.lib.frame.duckdb;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Parallel;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScanVocabularies;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.ColumnType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What all the queries of one executor share. */
public final class Session implements AutoCloseable {
    private final Storage storage;
    private final DuckDb db;
    private final ScanVocabularies vocabularies;
    private final JavaFunctions functions = new JavaFunctions();
    private final Map<Statistic.Codes, String> codeFunctions = new ConcurrentHashMap<>();

    /** By the value of a {@code GATHER} or a {@code SEARCH}. */
    private final Map<Object, String> tableFunctions = new ConcurrentHashMap<>();

    private final Map<Ranges, String> rangeFunctions = new ConcurrentHashMap<>();

    Session(Storage storage, FrameSettings settings, Runnable throwIfCancelled) {
        this.storage = storage;
        db = DuckDb.open(settings, throwIfCancelled);
        vocabularies = new ScanVocabularies(storage, settings);
    }

    Storage storage() {
        return storage;
    }

    public DuckDb db() {
        return db;
    }

    JavaFunctions functions() {
        return functions;
    }

    /** Indexes the program's vocabularies, and makes a function of each and of its tables' columns. */
    synchronized VocabularyStore prepare(Scan scan, Program program) {
        VocabularyStore store = vocabularies.of(scan, program);
        List<Statistic.Codes> fresh = program.nodes().stream()
                .filter(node -> node.op() == Op.CODE)
                .map(Expr::codes)
                .filter(codes -> !codeFunctions.containsKey(codes))
                .distinct()
                .toList();
        Parallel.map(fresh.size(), db.settings().threads(), i -> store.indexed(fresh.get(i)));
        for (Statistic.Codes codes : fresh) {

            codeFunctions.put(
                    codes,
                    functions.pure(
                            db, type(codes.type()), JavaFunctions.Type.BIGINT, new CodeFunction(store.indexed(codes))));
        }
        program.nodes().stream()
                .filter(node -> node.op() == Op.GATHER || node.op() == Op.SEARCH)
                .forEach(node ->
                        tableFunctions.computeIfAbsent(requireNonNull(node.value()), _ -> register(node, store)));
        program.nodes().stream()
                .filter(node -> node.op() == Op.RANGE_LOOKUP)
                .forEach(node -> rangeFunctions.computeIfAbsent(node.value(Ranges.class), this::register));
        return store;
    }

    private String register(Ranges ranges) {
        JavaFunctions.Type type = ranges.ofDoubles() ? JavaFunctions.Type.DOUBLE : JavaFunctions.Type.BIGINT;
        return functions.pure(db, type, JavaFunctions.Type.BIGINT, new RangeFunction(ranges));
    }

    /** The name of the function of ranges that have been prepared. */
    public String rangeFunction(Ranges ranges) {
        return requireNonNull(rangeFunctions.get(ranges));
    }

    private String register(Expr node, VocabularyStore store) {
        return functions.pure(
                db,
                Collections.nCopies(node.args().size(), JavaFunctions.Type.BIGINT),
                type(node.type()),
                node.op() == Op.GATHER
                        ? TableFunctions.gather(store.column(node.column()), node.type())
                        : TableFunctions.search(store.timeline(node.timeline())));
    }

    private static JavaFunctions.Type type(ColumnType type) {
        return switch (type) {
            case STRING, UNSUPPORTED -> JavaFunctions.Type.VARCHAR;
            case DOUBLE -> JavaFunctions.Type.DOUBLE;
            case BOOLEAN, INTEGER, TIMESTAMP -> JavaFunctions.Type.BIGINT;
        };
    }

    /** The name of the function of a prepared node that reads a keyed table. */
    public String tableFunction(Expr node) {
        return requireNonNull(tableFunctions.get(requireNonNull(node.value())));
    }

    /** The name of the function of a vocabulary that has been prepared. */
    public String codeFunction(Statistic.Codes codes) {
        return requireNonNull(codeFunctions.get(codes));
    }

    @Override
    public void close() {
        try (functions) {
            db.close();
        }
    }
}
