package dev.coppice.driver.transform;

import dev.coppice.driver.JobContext;
import dev.coppice.executor.transform.CsvOutputTask;
import dev.coppice.executor.transform.PartFiles;
import dev.coppice.lib.csv.VerbatimCsv;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The last stage of any job whose output is CSV. The stages before it write Parquet, on either device. */
public final class CsvOutputJob {
    private CsvOutputJob() {}

    public static Snapshot run(DriverRequest.WriteCsv request, JobContext context) {
        Snapshot parquet = request.parquet();
        int files = parquet.files().size();
        int workers = context.stages()
                .acquire(Device.CPU, Math.min(files, context.stages().readyWorkers()))
                .workers();
        context.stages().report(JobEvent.phase("writing CSV", 0.98));
        List<CsvOutputTask.Input> inputs = IntStream.range(0, workers)
                .mapToObj(rank -> IntStream.iterate(rank, file -> file < files, file -> file + workers))
                .map(own -> new CsvOutputTask.Input(parquet, own.boxed().toList(), request.source(), request.folder()))
                .toList();
        List<CsvOutputTask.Output> outputs = context.stages().run(new CsvOutputTask(), inputs);
        context.storage().delete(request.source());
        return VerbatimCsv.snapshot(
                parquet.schema(),
                outputs.stream()
                        .flatMap(output -> output.parts().stream())
                        .sorted(Comparator.comparingInt(PartFiles.Part::number))
                        .map(part -> VerbatimCsv.file(part.file(), part.rows()))
                        .toList());
    }
}
