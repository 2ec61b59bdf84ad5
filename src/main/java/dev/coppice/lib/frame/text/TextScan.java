package dev.coppice.lib.frame.text;

import dev.coppice.lib.csv.RecordEnds;
import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.csv.RowDecoder;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.TextRows;
import dev.coppice.lib.frame.RowScan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.table.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One pass over text splits on the CPU. The calling thread cuts blocks at the ends of records, other threads decode the
 * pieces, and the rows come back in order. For one thread at a time.
 *
 * @param <R> the form in which the caller wants rows
 */
public final class TextScan<R> implements RowScan<R> {
    /** Short rows of a wide table decode to far more than their text, so such a piece is decoded in turns. */
    private static final int MAX_VALUES_AT_ONCE = 1 << 19;

    /** A piece of text and its decoder. They are reused. */
    private final class Piece {
        private final RowDecoder decoder = new RowDecoder(schema);
        private byte[] text = new byte[0];
    }

    /** A piece to decode. {@code linesBefore} is set for a split's first piece, and is -1 for the others. */
    private record Job(int place, RowLayout layout, RecordScanner records, int length, long linesBefore) {}

    private record Decoded<R>(
            RowDecoder.Summary summary, @Nullable R values, int[] numbers) {}

    private record Pending<R>(Job job, TextScan<R>.Piece piece, Future<Decoded<R>> result) {}

    private final SplitFiles files;
    private final Snapshot snapshot;
    private final List<Split> splits;
    private final Schema schema;
    private final ReadLimits limits;
    private final Function<RowDecoder, R> convert;
    private final Consumer<R> discard;
    private final HostBlockPool pool;
    private final ReadAhead<ByteBuffer> blocks;
    private final ExecutorService decoders;
    private final Deque<Pending<R>> pending = new ArrayDeque<>();
    private final Deque<Piece> spare = new ArrayDeque<>();
    private final BadRowLog log = new BadRowLog();
    private byte[] carried = new byte[0];
    private int cutPlace;
    private @Nullable RowLayout cutLayout;
    private @Nullable RuntimeException readFailure;
    private long nextLine;
    private long nextNumber;
    private long rows;
    private long maxRows = Long.MAX_VALUE;
    private boolean counting;
    private boolean unreadable;
    private int tailBytes;

    /** {@code convert} runs on the decoders' threads. {@code discard} frees what it made, if the caller never gets it. */
    public TextScan(
            SplitFiles files,
            List<Split> splits,
            Schema schema,
            ReadLimits limits,
            Function<RowDecoder, R> convert,
            Consumer<R> discard) {
        this.files = files;
        this.snapshot = files.snapshot();
        this.splits = splits;
        this.schema = schema;
        this.limits = limits;
        this.convert = convert;
        this.discard = discard;
        pool = new HostBlockPool(limits.blockBytes());
        blocks = new ReadAhead<>(files.storage(), snapshot, splits, limits, pool, files::throwIfCancelled);
        decoders = Executors.newFixedThreadPool(
                limits.threads(),
                Thread.ofPlatform().daemon().name("text-decode-", 0).factory());
    }

    /** Looks at no record after so many good rows. The limits must be {@link ReadLimits#PREVIEW}, which decodes nothing ahead. */
    @Override
    public void stopAfter(long goodRows) {
        maxRows = goodRows;
    }

    @Override
    public @Nullable Rows<R> next() {
        while (rows < maxRows) {
            cutAhead();
            if (pending.isEmpty()) {
                if (readFailure != null) {
                    throw readFailure;
                }
                return null;
            }
            Rows<R> found = finish(pending.getFirst());
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private @Nullable Rows<R> finish(Pending<R> first) {
        Decoded<R> decoded = ConcurrentRequests.await(first.result, files::throwIfCancelled);
        Job job = first.job;
        Split split = splits.get(job.place);
        if (job.linesBefore >= 0) {
            nextLine = job.linesBefore + 1;
            nextNumber = split.firstRow();
        }
        String file = snapshot.file(split).file().location().label();
        if (counting && decoded.summary.stopped()) {
            unreadable = true;
            cutPlace = splits.size();
            pending.clear();
            return null;
        }
        log.add(file, job.layout, decoded.summary, fault -> nextLine + fault.line());
        pending.removeFirst();
        rows += decoded.summary.rows();
        if (job.records.position() < job.length) {
            pending.addFirst(start(new Job(job.place, job.layout, job.records, job.length, -1), first.piece));
        } else {
            nextLine += decoded.summary.lines();
            spare.push(first.piece);
        }
        long firstNumber = nextNumber;
        nextNumber += decoded.summary.numbered();

        return decoded.values == null ? null : new Rows<>(decoded.values, job.place, firstNumber, decoded.numbers);
    }

    /** A failure to read waits until the rows before it have been given, since one of those may be bad. */
    private void cutAhead() {
        int depth = limits.cached() ? 2 * limits.threads() + 1 : 1;
        try {
            while (readFailure == null && cutPlace < splits.size() && pending.size() < depth) {
                cutPiece();
            }
        } catch (RuntimeException e) {
            readFailure = e;
        }
    }

    private void cutPiece() {
        Split split = splits.get(cutPlace);
        ByteBuffer block = blocks.next();
        long linesBefore = cutLayout == null ? blocks.linesBefore(split) : -1;
        RowLayout layout = cutLayout == null ? layout(split) : cutLayout;
        int length = carried.length + (block == null ? 0 : block.remaining());
        Piece piece = spare.isEmpty() ? new Piece() : spare.pop();
        if (piece.text.length < length) {
            piece.text = new byte[length + length / 16];
        }
        System.arraycopy(carried, 0, piece.text, 0, carried.length);
        int end = length;
        if (block != null) {
            block.get(piece.text, carried.length, block.remaining());
            pool.release(block);
            end = RecordEnds.last(layout.dialect(), piece.text, 0, length);
            // The decoder refuses a record that is too long, and says why.
            end = length - end > RecordScanner.MAX_RECORD_BYTES + 1 ? length : end;
        } else if (counting) {
            tailBytes = length;
            end = 0;
        }
        carried = Arrays.copyOfRange(piece.text, end, length);
        RecordScanner records = new RecordScanner(layout.dialect(), piece.text, 0, end);
        pending.add(start(new Job(cutPlace, layout, records, end, linesBefore), piece));
        cutLayout = block == null ? null : layout;
        cutPlace += block == null ? 1 : 0;
    }

    private RowLayout layout(Split split) {
        RowLayout layout = RowLayout.of(snapshot.layout(split), snapshot.file(split), schema);
        return counting ? layout.forCounting() : layout;
    }

    private Pending<R> start(Job job, Piece piece) {
        long most = Math.min(maxRows - rows, Math.max(1, MAX_VALUES_AT_ONCE / Math.max(1, schema.size())));
        return new Pending<>(job, piece, decoders.submit(() -> {
            RowDecoder.Summary summary = piece.decoder.decode(job.layout, job.records, most);
            R values = summary.rows() == 0 || summary.stopped() ? null : convert.apply(piece.decoder);
            return new Decoded<>(summary, values, piece.decoder.numbers());
        }));
    }

    /** What {@link #count} found. {@code tailBytes} are those after the last whole record. */
    record Totals(long rows, long lines, int tailBytes) {}

    /** Reads one split that may end inside a record, without regard to bad rows. No rows means that it cannot be read. */
    Totals count() {
        counting = true;
        while (next() != null) {
            // Only the totals matter.
        }
        return new Totals(unreadable ? 0 : nextNumber, nextLine - 1, tailBytes);
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public ReadReport report() {
        return new ReadReport(log.badRows(), new TextRows(0, rows));
    }

    @Override
    public void close() {
        try (pool;
                blocks) {
            decoders.close();
            for (Pending<R> each : pending) {
                if (each.result.state() == Future.State.SUCCESS && each.result.resultNow().values != null) {
                    discard.accept(each.result.resultNow().values);
                }
            }
            pending.clear();
        }
    }
}
