package dev.coppice.lib.pipeline.evaluator;

import dev.coppice.lib.pipeline.evaluator.Evaluator.Instruction;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.table.Values;
import java.util.List;

/**
 * One thread's pass over a large batch, an instruction at a time for a block of rows. What has no loop in
 * {@link BlockLoops} goes through {@link Registers}, row by row.
 */
final class BlockCursor {
    /** With fewer rows, setting the blocks up costs more than they save. */
    static final int MIN_ROWS = 32;

    private static final int MAX_BLOCK_ROWS = 512;

    /** The values of all registers, which should stay in the processor's cache. */
    private static final int VALUES = 1 << 16;

    private final Instruction[] instructions;
    private final int[] inputs;
    private final int[] results;
    private final Values[] columns;
    private final Registers oneRow;
    private final Values[] registers;
    private final int blockRows;

    /** Each of the {@code nodes} has the register of its index. {@code inputs} and {@code results} are registers. */
    BlockCursor(
            List<Expr> nodes,
            Instruction[] instructions,
            Registers literals,
            int[] inputs,
            int[] results,
            Values[] columns) {
        this.instructions = instructions;
        this.inputs = inputs;
        this.results = results;
        this.columns = columns;
        oneRow = literals.copy();
        blockRows = Math.clamp(VALUES / Math.max(1, nodes.size()), MIN_ROWS, MAX_BLOCK_ROWS);
        registers = new Values[nodes.size()];
        for (int register = 0; register < registers.length; register++) {
            Expr node = nodes.get(register);
            registers[register] = Values.missing(node.type(), blockRows);
            for (int row = 0; node.op() == Op.LITERAL && row < blockRows; row++) {
                literals.store(register, registers[register], row);
            }
        }
    }

    /** Evaluates as many of the rows from {@code first} to below {@code end} as a block holds, and says how many. */
    int evaluate(int first, int end) {
        int rows = Math.min(blockRows, end - first);
        for (int i = 0; i < inputs.length; i++) {
            columns[i].copyTo(first, registers[inputs[i]], 0, rows);
        }
        for (Instruction in : instructions) {
            if (!BlockLoops.run(
                    in.op(), registers[in.result()], registers[in.a()], registers[in.b()], registers[in.c()], rows)) {
                rowByRow(in, first, rows);
            }
        }
        return rows;
    }

    private void rowByRow(Instruction in, int first, int rows) {
        Instruction[] alone = {in};
        for (int row = 0; row < rows; row++) {
            oneRow.load(in.a(), registers[in.a()], row);
            oneRow.load(in.b(), registers[in.b()], row);
            oneRow.load(in.c(), registers[in.c()], row);
            oneRow.run(alone, 0, first + row);
            oneRow.store(in.result(), registers[in.result()], row);
        }
    }

    /** A result's values in the block last evaluated, which the next one overwrites. */
    Values result(int result) {
        return registers[results[result]];
    }
}
