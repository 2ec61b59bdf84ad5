package dev.coppice.bench;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.pipeline.SideColumn;
import java.util.ArrayList;
import java.util.List;

/** The taxi job's rows as a baseline's hand-written ETL leaves them. Closing it frees them. */
abstract class BareRows implements AutoCloseable {
    static final int FEATURES = 11;

    final Part train = new Part();
    final Part validation = new Part();

    /** Blocks that simply stay where they are. */
    static final class Part implements Blocks {
        private final List<Block> blocks = new ArrayList<>();

        void add(int rows, long features, long labels) {
            blocks.add(Block.borrowed(rows, features, List.of(SideColumn.LABEL), labels));
        }

        @Override
        public int size() {
            return blocks.size();
        }

        @Override
        public Block open(int index) {
            return blocks.get(index);
        }
    }

    @Override
    public abstract void close();
}
