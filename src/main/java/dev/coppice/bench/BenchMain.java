package dev.coppice.bench;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the launcher's {@code bench} runs. */
public final class BenchMain {
    private BenchMain() {}

    public static void main(String[] arguments) {
        Map<String, Supplier<Suite>> suites = new LinkedHashMap<>();
        suites.put("train", TrainSuite::new);
        suites.put("tune", TuneSuite::new);
        suites.put("forest", ForestSuite::new);
        suites.put("kmeans", KMeansSuite::new);
        suites.put("serve", ServeSuite::new);
        suites.put("soak", SoakSuite::new);
        suites.put("ingest", IngestSuite::new);
        suites.put("etl", EtlSuite::new);
        Report report = new Report(System.out);
        try {
            if (arguments.length > 0 && !suites.containsKey(arguments[0])) {
                throw new CoppiceException(
                        ErrorCode.INVALID_REQUEST,
                        "Unknown suite '" + arguments[0] + "'. " + Suggestions.hint(arguments[0], suites.keySet()));
            }
            report.hardware();
            List<String> options = Stream.of(arguments).skip(1).toList();
            suites.forEach((name, suite) -> {
                if (arguments.length == 0 || arguments[0].equals(name)) {
                    suite.get().run(options, report);
                }
            });
        } catch (CoppiceException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }
}
