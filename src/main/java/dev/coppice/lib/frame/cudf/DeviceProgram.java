package dev.coppice.lib.frame.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.table.Schema;
import java.util.HashMap;
import java.util.Map;

/** Runs a program a column at a time, freeing each column after its last use. A double may hold both NaN and null. */
final class DeviceProgram implements AutoCloseable {
    private final Program program;
    private final DeviceVocabularies vocabularies;
    private final Map<Expr, Expr> lastUser = new HashMap<>();
    private final CloseableGroup constants = new CloseableGroup();
    private final Map<Expr, Scalar> literals = new HashMap<>();
    private final Map<Expr, Table> keys = new HashMap<>();

    /** This closes the vocabularies. */
    DeviceProgram(Program program, DeviceVocabularies vocabularies) {
        this.program = program;
        this.vocabularies = constants.add(vocabularies);
        program.nodes().forEach(node -> node.args().forEach(arg -> lastUser.put(arg, node)));
        program.results().forEach(lastUser::remove);
    }

    Schema inputs() {
        return program.inputs();
    }

    /** The most columns that are held at once, with room for the caller's copies of the results. */
    int peakColumns() {
        long held = 0;
        long peak = 0;
        for (Expr node : program.nodes()) {
            held += node.args().isEmpty() ? 0 : 1;
            peak = Math.max(peak, held);
            held -= node.args().stream()
                    .distinct()
                    .filter(arg -> !arg.args().isEmpty() && node.equals(lastUser.get(arg)))
                    .count();
        }
        return (int) peak + inputs().size() + 2 * program.results().size() + 4;
    }

    /** The results, which the caller closes. {@code rows} holds the inputs, and then the rows' numbers in the file. */
    Table run(Table rows, int file) {
        try (Run run = new Run(rows, file)) {
            for (Expr node : program.nodes()) {
                if (node.op() != Op.LITERAL) {
                    run.compute(node);
                }
            }
            return run.results();
        }
    }

    @Override
    public void close() {
        constants.close();
    }

    private final class Run implements AutoCloseable {
        private final Table rows;
        private final int file;
        private final Map<Expr, ColumnVector> columns = new HashMap<>();
        private final CloseableGroup temporary = new CloseableGroup();

        Run(Table rows, int file) {
            this.rows = rows;
            this.file = file;
        }

        void compute(Expr node) {
            columns.put(node, primitive(node));
            temporary.close();
            for (Expr arg : node.args()) {
                if (node.equals(lastUser.get(arg)) && columns.containsKey(arg)) {
                    columns.remove(arg).close();
                }
            }
        }

        Table results() {
            return Columns.table(program.results().stream().map(this::column).toList());
        }

        private ColumnVector primitive(Expr node) {
            return switch (node.op()) {
                case INPUT -> rows.getColumn(inputs().indexOf(node.text())).incRefCount();
                case LITERAL -> Columns.constant(node.type(), node.value(), size());
                case ROW -> rows.getColumn(inputs().size()).incRefCount();
                case FILE_KEY -> Columns.constant(node.type(), node.fileKey(file), size());
                case ADD, ADD_LONG -> binary(BinaryOp.ADD, node);
                case SUBTRACT -> binary(BinaryOp.SUB, node);
                case MULTIPLY, MULTIPLY_LONG -> binary(BinaryOp.MUL, node);
                case DIVIDE, DIVIDE_LONG -> binary(BinaryOp.DIV, node);
                case REMAINDER, REMAINDER_LONG -> binary(BinaryOp.MOD, node);
                case POWER -> binary(BinaryOp.POW, node);
                case ATAN2 -> binary(BinaryOp.ATAN2, node);
                case ABS -> first(node).abs();
                case FLOOR -> first(node).floor();
                case CEIL -> first(node).ceil();
                case SQRT -> first(node).sqrt();
                case LN -> first(node).log();
                case EXP -> first(node).exp();
                case SIN -> first(node).sin();
                case COS -> first(node).cos();
                case TAN -> first(node).tan();
                case ASIN -> first(node).arcsin();
                case ACOS -> first(node).arccos();
                case ATAN -> first(node).arctan();
                case DEFINED -> first(node).nansToNulls();
                case BIT_AND -> binary(BinaryOp.BITWISE_AND, node);
                case BIT_XOR -> binary(BinaryOp.BITWISE_XOR, node);
                case SHIFT_RIGHT -> binary(BinaryOp.SHIFT_RIGHT, node);
                case EQUAL -> binary(BinaryOp.EQUAL, node);
                case LESS -> binary(BinaryOp.LESS, node);
                case LESS_OR_EQUAL -> binary(BinaryOp.LESS_EQUAL, node);
                case NOT -> first(node).not();
                case AND -> logical(BinaryOp.LOGICAL_AND, BinaryOp.NULL_LOGICAL_AND, node);
                case OR -> logical(BinaryOp.LOGICAL_OR, BinaryOp.NULL_LOGICAL_OR, node);
                case IS_MISSING -> first(node).isNull();
                case IF -> choose(first(node), node.arg(1), node.arg(2));
                case COALESCE ->
                    node.arg(1).op() == Op.LITERAL
                            ? first(node).replaceNulls(scalar(node.arg(1)))
                            : first(node).replaceNulls(column(node.arg(1)));
                case LOOKUP ->
                    Lookups.indexIn(keys.computeIfAbsent(node, _ -> constants.add(Lookups.keys(node))), first(node));
                case CODE -> vocabularies.code(node.codes(), first(node));
                case GATHER -> vocabularies.tables().gather(node.column(), first(node));
                case SEARCH -> vocabularies.tables().search(node.timeline(), first(node), column(node.arg(1)));
                case RANGE_LOOKUP -> Lookups.inRanges(node.value(Ranges.class), first(node));
                case UNFITTED -> throw Fit.notFitted();
                case TO_DOUBLE, TO_LONG, LONG_TEXT -> first(node).castTo(Columns.type(node.type()));
                case PARSE_LONG -> DeviceTexts.parseLong(first(node));
                // cuDF's own forms of these are not exact.
                case DOUBLE_TEXT, TIMESTAMP_TEXT, PARSE_DOUBLE, PARSE_TIMESTAMP -> Lookups.onHost(node, first(node));
                case CONCAT -> ColumnVector.stringConcatenate(new ColumnVector[] {first(node), column(node.arg(1))});
                // Beyond ASCII, cuDF maps some letters to two and leaves others alone.
                case LOWER ->
                    DeviceTexts.isAscii(first(node)) ? first(node).lower() : Lookups.onHost(node, first(node));
                case UPPER ->
                    DeviceTexts.isAscii(first(node)) ? first(node).upper() : Lookups.onHost(node, first(node));
                case TRIM -> first(node).strip(temporary.add(Scalar.fromString(node.text())));
                case LENGTH -> temporary.add(first(node).getCharLengths()).castTo(DType.INT64);
                case SLICE -> DeviceTexts.slice(first(node), column(node.arg(1)), column(node.arg(2)));
                case LIKE -> DeviceTexts.like(node, first(node));
                case REPLACE -> DeviceTexts.replace(node, first(node));
                case SPLIT_PART -> DeviceTexts.splitPart(node, first(node));
                case REGEXP_EXTRACT -> DeviceTexts.extract(node, first(node));
                case TEXT_HASH -> DeviceTexts.hash(first(node));
            };
        }

        private ColumnVector binary(BinaryOp op, Expr node) {
            return operand(node.arg(0)).binaryOp(op, operand(node.arg(1)), Columns.type(node.type()));
        }

        private ColumnVector logical(BinaryOp plain, BinaryOp withNulls, Expr node) {
            ColumnVector left = first(node);
            ColumnVector right = column(node.arg(1));
            return left.binaryOp(left.hasNulls() || right.hasNulls() ? withNulls : plain, right, DType.BOOL8);
        }

        private ColumnVector choose(ColumnVector condition, Expr then, Expr otherwise) {
            if (otherwise.op() == Op.LITERAL) {
                return condition.ifElse(column(then), scalar(otherwise));
            }
            return then.op() == Op.LITERAL
                    ? condition.ifElse(scalar(then), column(otherwise))
                    : condition.ifElse(column(then), column(otherwise));
        }

        private BinaryOperable operand(Expr node) {
            return node.op() == Op.LITERAL && node.value() != null ? scalar(node) : column(node);
        }

        private ColumnVector first(Expr node) {
            return column(node.arg(0));
        }

        private ColumnVector column(Expr node) {
            return node.op() == Op.LITERAL ? temporary.add(primitive(node)) : requireNonNull(columns.get(node));
        }

        private Scalar scalar(Expr literal) {
            return literals.computeIfAbsent(
                    literal, _ -> constants.add(Columns.scalar(literal.type(), literal.value())));
        }

        private int size() {
            return (int) rows.getRowCount();
        }

        @Override
        public void close() {
            columns.values().forEach(temporary::add);
            temporary.close();
        }
    }
}
