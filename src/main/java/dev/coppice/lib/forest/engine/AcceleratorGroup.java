package dev.coppice.lib.forest.engine;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.TreeShap;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Several GPUs as one. A predictor has a copy on each that has room, and a batch goes to the one with the least work. */
final class AcceleratorGroup implements Accelerator {
    private static final System.Logger LOG = System.getLogger(AcceleratorGroup.class.getName());

    /** A batch is divided among the GPUs as far as each then gets this much. */
    private static final long SHARE_BYTES = 8 << 20;

    /** {@code work} is the bytes of the rows that it is scoring. */
    private record Member(Accelerator device, AtomicLong work) {}

    private final List<Member> members;
    private final AtomicInteger turn = new AtomicInteger();

    private AcceleratorGroup(List<Accelerator> devices) {
        members = devices.stream()
                .map(device -> new Member(device, new AtomicLong()))
                .toList();
    }

    /** Those that open. If none does, the first one's failure is thrown. */
    static Accelerator open(List<Supplier<Accelerator>> openers) {
        List<Accelerator> opened = new ArrayList<>();
        List<CoppiceException> failures = new ArrayList<>();
        for (Supplier<Accelerator> opener : openers) {
            try {
                opened.add(opener.get());
            } catch (CoppiceException e) {
                failures.add(e);
            }
        }
        if (opened.isEmpty()) {
            throw failures.getFirst();
        }
        failures.forEach(
                failure -> LOG.log(Level.WARNING, "One GPU is left out of serving. {0}", failure.getMessage()));
        return opened.size() == 1 ? opened.getFirst() : new AcceleratorGroup(opened);
    }

    @Override
    public String name() {
        return members.stream().map(member -> member.device().name()).collect(Collectors.joining(", "));
    }

    @Override
    public Resident load(Forest forest) {
        return replicate(device -> device.load(forest));
    }

    @Override
    public Resident load(Function<Gpu, Resident> upload) {
        return replicate(device -> device.load(upload));
    }

    private Resident replicate(Function<Accelerator, Resident> load) {
        List<Copy> copies = new ArrayList<>();
        for (Member member : members) {
            try {
                copies.add(new Copy(load.apply(member.device()), member));
            } catch (RuntimeException e) {
                boolean full = e instanceof CoppiceException refusal && refusal.code() == ErrorCode.OUT_OF_MEMORY;
                if (!full || (copies.isEmpty() && member.equals(members.getLast()))) {
                    copies.forEach(copy -> copy.resident().close());
                    throw e;
                }
            }
        }
        return new Copies(copies);
    }

    @Override
    public void close() {
        members.forEach(member -> member.device().close());
    }

    private record Copy(Resident resident, Member member) {
        AtomicLong work() {
            return member.work();
        }
    }

    private interface Call {
        boolean run(Resident resident, Matrix rows, Matrix out);
    }

    private final class Copies implements Resident {
        private final List<Copy> copies;

        Copies(List<Copy> copies) {
            this.copies = copies;
        }

        @Override
        public void predict(Matrix rows, Output output, Matrix out) {
            spread(rows, out, (resident, some, target) -> {
                resident.predict(some, output, target);
                return true;
            });
        }

        @Override
        public boolean explain(TreeShap shap, Matrix rows, Matrix out) {
            return spread(rows, out, (resident, some, target) -> resident.explain(shap, some, target));
        }

        private boolean spread(Matrix rows, Matrix out, Call call) {
            int first = leastBusy();
            int parts = Math.clamp((rows.bytes() + out.bytes()) / SHARE_BYTES, 1, copies.size());
            if (parts == 1 || !rows.isShareable() || !out.isShareable()) {
                return run(first, rows, out, call);
            }
            List<CompletableFuture<Boolean>> running = IntStream.range(0, parts)
                    .mapToObj(part -> {
                        int start = (int) ((long) rows.rows() * part / parts);
                        int count = (int) (rows.rows() * (part + 1L) / parts) - start;
                        return CompletableFuture.supplyAsync(
                                () -> run(first + part, rows.slice(start, count), out.slice(start, count), call),
                                Thread.ofPlatform().name("gpu-share").daemon()::start);
                    })
                    .toList();
            // Every part must have ended before a failure reaches the caller, who then writes to the same memory.
            try {
                CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
                        .join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof CoppiceException failure ? failure : e;
            }
            return running.stream().allMatch(CompletableFuture::resultNow);
        }

        /** Among equals, each takes its turn. */
        private int leastBusy() {
            int start = Math.floorMod(turn.getAndIncrement(), copies.size());
            int best = start;
            for (int i = start + 1; i < start + copies.size(); i++) {
                best = copy(i).work().get() < copy(best).work().get() ? i : best;
            }
            return best;
        }

        private Copy copy(int index) {
            return copies.get(index % copies.size());
        }

        private boolean run(int index, Matrix rows, Matrix out, Call call) {
            Copy copy = copy(index);
            copy.work().addAndGet(rows.bytes());
            try {
                return call.run(copy.resident(), rows, out);
            } finally {
                copy.work().addAndGet(-rows.bytes());
            }
        }

        @Override
        public void predictOnDevice(long rowsAddress, Precision precision, int rows, Output output, long outAddress) {
            onFirstGpu().predictOnDevice(rowsAddress, precision, rows, output, outAddress);
        }

        @Override
        public void predictOnDevice(long rowsAddress, Precision precision, Output output, Matrix out) {
            onFirstGpu().predictOnDevice(rowsAddress, precision, output, out);
        }

        /** Device addresses are the first GPU's. */
        private Resident onFirstGpu() {
            if (!copies.getFirst().member().equals(members.getFirst())) {
                throw new CoppiceException(ErrorCode.OUT_OF_MEMORY, "The first GPU has no room for the model.");
            }
            return copies.getFirst().resident();
        }

        /** What it takes of any one GPU. */
        @Override
        public long bytes() {
            return copies.stream()
                    .mapToLong(copy -> copy.resident().bytes())
                    .max()
                    .orElseThrow();
        }

        @Override
        public void close() {
            copies.forEach(copy -> copy.resident().close());
        }
    }
}
