package dev.coppice.executor.runtime;

import dev.coppice.executor.Cancellation;
import dev.coppice.executor.ShuffleBlocks;
import dev.coppice.executor.ShuffleTask;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/**
 * Runs an {@link ShuffleTask} through Spark's shuffle, with one task a worker on each side, so that tasks never outnumber
 * the shares of the memory budget. Blocks travel in pieces, and none is ever whole on a heap.
 */
public record Shuffle<I, O>(ShuffleTask<I, O> exchange, int workers) implements Serializable {
    /** Spark's serializer holds on to its last hundred objects, for each worker that it writes to. */
    private static final int PIECE_BYTES = 256 << 10;

    public sealed interface Parcel extends Serializable {}

    /** What a worker's sending half passes to its receiving half, as JSON. */
    private record Note(String input, String sent) implements Parcel {}

    private record Piece(String block, int side, int partition, long offset, byte[] bytes) implements Parcel {}

    /** A worker that is alone keeps its blocks where they are. */
    private record Alone<I, O>(ShuffleTask<I, O> exchange) implements Task<I, O> {
        @Override
        public Class<I> inputType() {
            return exchange.inputType();
        }

        @Override
        public Class<O> outputType() {
            return exchange.outputType();
        }

        @Override
        public O run(I input, TaskContext context) {
            if (exchange.needsNoShuffle(input)) {
                return exchange.runAtOnce(input, context);
            }
            try (ScratchFiles scratch = new ScratchFiles(context.share())) {
                ShuffleBlocks blocks = new ShuffleBlocks();
                O sent = exchange.send(input, context, side -> scratch.keeping(blocks.side(side)));
                return exchange.receive(input, sent, blocks, context);
            }
        }
    }

    /** The task of a worker that is alone. */
    public static <I, O> Task<I, O> alone(ShuffleTask<I, O> exchange) {
        return new Alone<>(exchange);
    }

    /** The first half of each worker, with what it sends divided among them. */
    public JavaPairRDD<Integer, Parcel> sending(JavaSparkContext spark, TaskDescription description, List<I> inputs) {
        return description
                .spread(spark, inputs)
                .flatMapToPair(input -> send(input, description.open()))
                .partitionBy(new HashPartitioner(workers));
    }

    /** The second half of each worker, which gives its output as JSON. */
    public JavaRDD<String> receiving(JavaPairRDD<Integer, Parcel> sent, TaskDescription description) {
        return description.place(sent.values()).mapPartitions(parcels -> receive(parcels, description.open()));
    }

    /** A worker that fails says so, and sends nothing. */
    private Iterator<Tuple2<Integer, Parcel>> send(String input, TaskContext context) {
        ScratchFiles scratch = new ScratchFiles(context.share());
        org.apache.spark.TaskContext.get().addTaskCompletionListener((TaskCompletionListener) _ -> scratch.close());
        ShuffleBlocks blocks = new ShuffleBlocks();
        Note note;
        try {
            O sent = exchange.send(
                    Json.read(input, exchange.inputType()), context, side -> scratch.keeping(blocks.side(side)));
            context.storage().verifyLeased();
            note = new Note(input, Json.write(sent));
        } catch (Throwable e) {
            context.fail(e);
            return Collections.emptyIterator();
        }
        Deque<Supplier<Tuple2<Integer, Parcel>>> parcels = new ArrayDeque<>();
        parcels.add(() -> new Tuple2<>(context.rank(), note));
        for (int side : blocks.sides()) {
            blocks.side(side)
                    .forEach((partition, files) -> files.forEach(file -> {
                        String name = UUID.randomUUID().toString();
                        long size = file.toFile().length();
                        LongStream.iterate(0, at -> at < size, at -> at + PIECE_BYTES)
                                .forEach(at -> parcels.add(() -> {
                                    context.throwIfStopped();
                                    Piece piece = new Piece(name, side, partition, at, read(file, at, size, scratch));
                                    return new Tuple2<>(ShuffleBlocks.owner(partition, workers), piece);
                                }));
                    }));
        }
        return parcels.stream().map(Supplier::get).iterator();
    }

    /** Deletes the file with its last piece. */
    private static byte[] read(Path file, long offset, long size, ScratchFiles scratch) {
        byte[] bytes = new byte[(int) Math.min(PIECE_BYTES, size - offset)];
        try (var in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(offset);
            in.readFully(bytes);
        } catch (IOException e) {
            throw scratch.failure(e);
        }
        if (offset + bytes.length == size) {
            scratch.delete(file);
        }
        return bytes;
    }

    private Iterator<String> receive(Iterator<Parcel> parcels, TaskContext context) {
        try (ScratchFiles scratch = new ScratchFiles(context.share())) {
            ShuffleBlocks inbox = new ShuffleBlocks();
            Map<String, Path> files = new HashMap<>();
            Note own = null;
            while (parcels.hasNext()) {
                context.throwIfStopped();
                switch (parcels.next()) {
                    case Note note -> own = note;
                    case Piece piece ->
                        write(piece, files.computeIfAbsent(piece.block, _ -> add(inbox, piece, scratch)), scratch);
                }
            }
            if (own == null) {
                throw Cancellation.error();
            }
            O output = exchange.receive(
                    Json.read(own.input, exchange.inputType()),
                    Json.read(own.sent, exchange.outputType()),
                    inbox,
                    context);
            return List.of(Json.write(output)).iterator();
        } catch (Throwable e) {
            context.fail(e);
            return List.of("null").iterator();
        }
    }

    private static Path add(ShuffleBlocks inbox, Piece piece, ScratchFiles scratch) {
        Path file = scratch.fresh();
        inbox.side(piece.side)
                .computeIfAbsent(piece.partition, _ -> new ArrayList<>())
                .add(file);
        return file;
    }

    private static void write(Piece piece, Path file, ScratchFiles scratch) {
        try (var out = new RandomAccessFile(file.toFile(), "rw")) {
            out.seek(piece.offset);
            out.write(piece.bytes);
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }
}
