package dev.coppice.lib.pipeline.evaluator;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Timeline;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** The in-JVM executor: runs a program over batches on the heap, a row at a time. Thread-safe. */
public final class Evaluator {
    /** One node, with the registers of its result and arguments. It is skipped if {@code strict} and one is missing. */
    record Instruction(
            Op op,
            int result,
            int a,
            int b,
            int c,
            boolean strict,
            ColumnType argType,
            Expr node,
            @Nullable KeyIndex keys,
            @Nullable Vocabulary vocabulary,
            @Nullable TableColumn column,
            @Nullable Timeline timeline) {}

    private final Program program;
    private final Instruction[] instructions;
    private final int[] inputs;
    private final int[] results;
    private final Registers literals;

    /** An evaluator for a program without vocabularies. */
    public Evaluator(Program program) {
        this(program, VocabularyStore.inMemory());
    }

    public Evaluator(Program program, VocabularyStore vocabularies) {
        this.program = program;
        Map<Expr, Integer> registers = new HashMap<>();
        List<Instruction> code = new ArrayList<>();
        literals = new Registers(program.nodes().size());
        inputs = new int[program.inputs().size()];
        for (Expr node : program.nodes()) {
            int register = registers.size();
            registers.put(node, register);
            if (node.op() == Op.LITERAL) {
                literals.set(register, node.value());
            } else if (node.op() == Op.INPUT) {
                inputs[program.inputs().indexOf(node.text())] = register;
            } else {
                code.add(instruction(
                        node,
                        register,
                        node.args().stream().mapToInt(registers::get).toArray(),
                        vocabularies));
            }
        }
        instructions = code.toArray(Instruction[]::new);
        results = program.results().stream().mapToInt(registers::get).toArray();
    }

    private static Instruction instruction(Expr node, int register, int[] args, VocabularyStore vocabularies) {
        int a = args.length > 0 ? args[0] : 0;
        boolean strict = switch (node.op()) {
            case ROW, FILE_KEY, AND, OR, IS_MISSING, IF, COALESCE, CODE, UNFITTED -> false;
            default -> true;
        };
        return new Instruction(
                node.op(),
                register,
                a,
                args.length > 1 ? args[1] : a,
                args.length > 2 ? args[2] : a,
                strict,
                args.length > 0 ? node.arg(0).type() : node.type(),
                node,
                node.op() == Op.LOOKUP ? new KeyIndex(node.keys()) : null,
                node.op() == Op.CODE ? vocabularies.indexed(node.codes()) : null,
                node.op() == Op.GATHER ? vocabularies.column(node.column()) : null,
                node.op() == Op.SEARCH ? vocabularies.timeline(node.timeline()) : null);
    }

    /** The value of a node whose arguments are literals, in the form of a literal. */
    public static @Nullable Object constant(Expr node) {
        Evaluator evaluator = new Evaluator(Program.of(List.of(node)));
        Registers registers = evaluator.literals.copy();
        registers.run(evaluator.instructions, 0, 0);
        return registers.get(evaluator.results[0], node.type());
    }

    /** The operation of a node with one argument, applied to these values of that argument. */
    public static Values apply(Expr node, Values argument, int rows) {
        Column column = new Column("argument", node.arg(0).type());
        Graph g = new Graph();
        Expr input = g.leaf(Op.INPUT, column.type(), column.name());
        Program program = Program.of(List.of(g.call(node.op(), node.type(), List.of(input), node.value())));
        Batch batch = new Batch(new Schema(List.of(column)), List.of(argument), rows);
        return new Evaluator(program).run(batch, 0, row -> row).getFirst();
    }

    /** Each result's values, for rows of the file at place {@code file}. */
    public List<Values> run(Batch batch, int file, IntToLongFunction rowInFile) {
        List<Values> columns = program.results().stream()
                .map(result -> Values.missing(result.type(), batch.rows()))
                .toList();
        Cursor cursor = new Cursor(batch);
        for (int row = 0; row < batch.rows(); row++) {
            cursor.evaluate(row, file, rowInFile.applyAsLong(row));
            for (int i = 0; i < results.length; i++) {
                cursor.registers.store(results[i], columns.get(i), row);
            }
        }
        return columns;
    }

    /** As a {@link Cursor}, for many rows of the first file. */
    BlockCursor blocks(Batch batch) {
        return new BlockCursor(program.nodes(), instructions, literals, inputs, results, inputColumns(batch));
    }

    private Values[] inputColumns(Batch batch) {
        Schema wanted = program.inputs();
        boolean same = batch.schema().equals(wanted);
        Values[] columns = new Values[inputs.length];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = batch.columns()
                    .get(same ? i : position(batch.schema(), wanted.columns().get(i)));
        }
        return columns;
    }

    private static int position(Schema schema, Column wanted) {
        if (schema.require(wanted.name(), "the pipeline").type() != wanted.type()) {
            throw new IllegalArgumentException(schema + " does not hold " + wanted);
        }
        return schema.indexOf(wanted.name());
    }

    /** One thread's pass over a batch, which must hold the program's inputs and may hold other columns. */
    final class Cursor {
        private final Registers registers = literals.copy();
        private final Values[] columns;

        Cursor(Batch batch) {
            columns = inputColumns(batch);
        }

        void evaluate(int row, int file, long rowInFile) {
            for (int i = 0; i < inputs.length; i++) {
                registers.load(inputs[i], columns[i], row);
            }
            registers.run(instructions, file, rowInFile);
        }

        /** A result in the row last evaluated, in the form of a literal. */
        @Nullable
        Object value(int result) {
            return registers.get(results[result], program.results().get(result).type());
        }

        /** A result of type double in the row last evaluated; NaN if it is missing. */
        double number(int result) {
            return registers.numberOrNaN(results[result]);
        }
    }
}
