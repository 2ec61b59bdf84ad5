package dev.coppice.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.driver.allreduce.AllReduceJob;
import dev.coppice.driver.baseline.BaselineJob;
import dev.coppice.driver.cluster.Cluster;
import dev.coppice.driver.cluster.SparkStages;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.Topology;
import dev.coppice.driver.cluster.WorkerWait;
import dev.coppice.driver.evaluate.EvaluateJob;
import dev.coppice.driver.predictionlog.LabelImporter;
import dev.coppice.driver.predictionlog.LogCompactor;
import dev.coppice.driver.preview.Pages;
import dev.coppice.driver.preview.Preview;
import dev.coppice.driver.preview.StepPreviewer;
import dev.coppice.driver.profile.ProfileJob;
import dev.coppice.driver.scoring.ScoreJob;
import dev.coppice.driver.sweep.SweepJob;
import dev.coppice.driver.training.CompareJob;
import dev.coppice.driver.training.FeaturePreview;
import dev.coppice.driver.training.TrainJob;
import dev.coppice.driver.transform.CsvOutputJob;
import dev.coppice.driver.transform.TransformJob;
import dev.coppice.driver.tuning.TuneJob;
import dev.coppice.executor.Cancellation;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.runtime.ExecutorRuntime;
import dev.coppice.executor.runtime.Failures;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.delta.DeltaLog;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.messages.DriverMessage;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PoolSettings;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The driver process. It reads its settings and then requests from standard input, answers on standard output, and
 * ends when its input does. Each request has a thread of its own, so inspection never waits for training.
 */
public final class DriverMain {
    private final PrintStream output;
    private final Map<Long, Cancellation> running = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Storage storage;
    private final DatasetInspector inspector;
    private final Pages pages;
    private final StorageSettings storageSettings;
    private @Nullable StepPreviewer previewer;
    private final CompletableFuture<Cluster> cluster;
    private final PoolSettings pool;
    private final HostSettings host;
    private final Topology topology;

    private DriverMain(DriverSettings settings, PrintStream output) {
        this.output = output;
        pool = settings.pool();
        host = settings.host();
        storage = new Storage(settings.storage());
        inspector = new DatasetInspector(storage, TaskContext.frameSettings(settings.host()));
        pages = new Pages(storage, TaskContext.frameSettings(host));
        storageSettings = settings.storage();
        topology = Topology.of(settings);
        if (topology.kind() == Topology.Kind.LOCAL && settings.runsJobs()) {
            ExecutorRuntime.startInDriver(settings.host(), topology.gpus());
        }
        if (!settings.runsJobs()) {
            cluster = CompletableFuture.failedFuture(
                    new CoppiceException(ErrorCode.DRIVER_LOST, "This replica does not run jobs."));
            send(new DriverMessage.Warm());
            return;
        }
        cluster = CompletableFuture.supplyAsync(() -> new Cluster(settings, topology, storage), threads);
        var _ = cluster.thenApply(started -> started.workers().ready()).whenComplete((_, failure) -> {
            if (failure != null) {
                System.err.println("Cannot start the cluster '" + pool.master() + "': "
                        + CoppiceException.from(failure).getMessage());
                Runtime.getRuntime().halt(1);
            }
            send(new DriverMessage.Warm());
        });
    }

    public static void main(String[] arguments) throws IOException {
        PrintStream output = new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);
        System.setOut(System.err);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        DriverMain driver = new DriverMain(Json.read(input.readLine(), DriverSettings.class), output);
        try {
            input.lines().forEach(line -> driver.accept(Json.read(line, DriverRequest.Envelope.class)));
        } catch (RuntimeException e) {
            System.err.println(e);
        } finally {
            // Tasks in native code would hold up an orderly exit, and nothing here outlives the service.
            Runtime.getRuntime().halt(0);
        }
    }

    private void accept(DriverRequest.Envelope envelope) {
        long id = envelope.id();
        DriverRequest<?> request = envelope.request();
        if (request == null) {
            Optional.ofNullable(running.get(id)).ifPresent(Cancellation::cancel);
            return;
        }
        Cancellation cancellation = new Cancellation();
        running.put(id, cancellation);
        threads.execute(() -> {
            try {
                send(new DriverMessage.Answer(id, Json.write(answer(envelope, request, cancellation))));
            } catch (Throwable e) {
                send(new DriverMessage.Failure(id, Failures.describe(e), unhealthy()));
            } finally {
                running.remove(id);
            }
        });
    }

    private Object answer(DriverRequest.Envelope envelope, DriverRequest<?> request, Cancellation cancellation) {
        return switch (request) {
            case DriverRequest.Inspect inspect ->
                inspector.inspect(inspect.dataset(), inspect.files(), inspect.tables());
            case DriverRequest.Preview preview -> Preview.read(preview, inspector, pages);
            case DriverRequest.PreviewSteps steps -> previewer().run(steps);
            case DriverRequest.PreviewFeatures features ->
                previewer().run(features, new FeaturePreview(features, inspector));
            case DriverRequest.Download download ->
                DatasetDownload.run(download, storage, TaskContext.frameSettings(host));
            case DriverRequest.CompactLog log ->
                LogCompactor.run(log.compaction(), storage, TaskContext.frameSettings(host));
            case DriverRequest.ReadLabels read ->
                LabelImporter.run(read.labels(), storage, TaskContext.frameSettings(host));
            case DriverRequest.ReadDeltaLog log -> DeltaLog.read(storage, log.table(), log.options());
            case DriverRequest.CheckWorkers check -> {
                if (topology.kind() == Topology.Kind.LOCAL) {
                    ExecutorRuntime.startInDriver(host, topology.gpus());
                }
                topology.check(check.device(), check.workers(), pool);
                yield true;
            }
            case DriverRequest.DescribePool _ -> cluster.join().workers().status();
            case DriverRequest.Resize resize -> {
                cluster.join().workers().resize(resize.workers());
                yield true;
            }
            case DriverRequest.HoldWorkers hold -> {
                cluster.join().workers().hold(hold.workers(), hold.jobsByWorker());
                yield cluster.join().workers().status();
            }
            case DriverRequest.AwaitWorkers wait -> WorkerWait.await(cluster.join(), wait, cancellation);
            case DriverRequest.Train job -> runJob(job, TrainJob::run, envelope, cancellation);
            case DriverRequest.Score job -> runJob(job, ScoreJob::run, envelope, cancellation);
            case DriverRequest.Evaluate job -> runJob(job, EvaluateJob::run, envelope, cancellation);
            case DriverRequest.TakeBaseline job -> runJob(job, BaselineJob::run, envelope, cancellation);
            case DriverRequest.Transform job -> runJob(job, TransformJob::run, envelope, cancellation);
            case DriverRequest.Profile job -> runJob(job, ProfileJob::run, envelope, cancellation);
            case DriverRequest.Tune job -> runJob(job, TuneJob::run, envelope, cancellation);
            case DriverRequest.Sweep job -> runJob(job, SweepJob::run, envelope, cancellation);
            case DriverRequest.AllReduce job -> runJob(job, AllReduceJob::run, envelope, cancellation);
            case DriverRequest.WriteCsv job -> runJob(job, CsvOutputJob::run, envelope, cancellation);
            case DriverRequest.Compare job -> runJob(job, CompareJob::run, envelope, cancellation);
        };
    }

    private <A, R extends DriverRequest<A>> A runJob(
            R request, BiFunction<R, JobContext, A> job, DriverRequest.Envelope envelope, Cancellation cancellation) {
        Consumer<JobEvent> progress = event -> send(new DriverMessage.Progress(envelope.id(), event));
        Stages stages = new SparkStages(
                cluster.join(), envelope.attempt(), requireNonNull(envelope.placement()), cancellation, progress);
        return job.apply(request, new JobContext(stages, storage, inspector, new SplitPlanner(stages)));
    }

    private synchronized StepPreviewer previewer() {
        if (previewer == null) {
            previewer = new StepPreviewer(storageSettings, TaskContext.frameSettings(host));
        }
        return previewer;
    }

    private boolean unhealthy() {
        return cluster.state() == Future.State.SUCCESS && cluster.resultNow().unhealthy();
    }

    private synchronized void send(DriverMessage message) {
        output.print(DriverMessage.MARK + Json.write(message) + "\n");
        output.flush();
    }
}
