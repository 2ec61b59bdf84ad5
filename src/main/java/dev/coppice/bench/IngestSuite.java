package dev.coppice.bench;

import dev.coppice.cuda.Gpu;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.Device;
import java.util.List;
import java.util.stream.Stream;

/** Registering many cloud files, and reading rows in each format. */
final class IngestSuite implements Suite {
    @Override
    public void run(List<String> args, Report report) {
        SuiteOptions options = new SuiteOptions(args, "part", "files", "rows", "runs", "device");
        String part = options.text("part", "all");
        String device = options.text("device", "all");
        if (!List.of("all", "cloud", "rows").contains(part)
                || !List.of("all", "cpu", "cuda").contains(device)) {
            throw new CoppiceException(
                    ErrorCode.INVALID_REQUEST, "The option 'part' must be cloud or rows, and 'device' cpu or cuda.");
        }
        int rows = options.number("rows", 4_000_000);
        try (TripFiles trips = new TripFiles(rows)) {
            if (!part.equals("rows")) {
                new CloudIngest(trips, report).run(options.number("files", 5000), options.number("runs", 3));
            }
            if (!part.equals("cloud")) {
                List<Device> devices = Stream.of(Device.CPU, Device.CUDA)
                        .filter(each -> device.equals("all")
                                ? each == Device.CPU || Gpu.whyUnavailable().isEmpty()
                                : device.equals(each.toString()))
                        .toList();
                new FormatIngest(trips, rows, options.number("runs", 3)).run(devices, report);
            }
        }
    }
}
