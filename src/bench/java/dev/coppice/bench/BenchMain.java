package dev.coppice.bench;

import dev.coppice.lib.error.CoppiceException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What the launcher's {@code bench} runs. */
@Command(
        name = "coppice bench",
        description =
                "Measures Coppice beside baselines. With no suite, it runs all but arrays, which needs more libraries.",
        subcommands = {
            TrainSuite.class,
            TuneSuite.class,
            JobsSuite.class,
            QualitySuite.class,
            ForestSuite.class,
            KMeansSuite.class,
            ServeSuite.class,
            SoakSuite.class,
            IngestSuite.class,
            DownloadSuite.class,
            CatalogSuite.class,
            EtlSuite.class,
            KeyedSuite.class,
            PreviewSuite.class,
            ScalingSuite.class,
            ArraysSuite.class
        })
public final class BenchMain implements Runnable {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new BenchMain())
                .registerConverter(Integer.class, new Suite.Positive())
                .registerConverter(int.class, new Suite.Positive())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setAllowOptionsAsOptionParameters(true)
                .setExecutionExceptionHandler((failure, _, _) -> {
                    if (!(failure instanceof CoppiceException)) {
                        throw failure;
                    }
                    System.err.println(failure.getMessage());
                    return 1;
                });
    }

    @Override
    public void run() {
        Report report = new Report(System.out);
        report.hardware();
        commandLine().getSubcommands().values().stream()
                .map(CommandLine::<Suite>getCommand)
                .filter(suite -> !(suite instanceof ArraysSuite))
                .forEach(suite -> suite.run(report));
    }
}
