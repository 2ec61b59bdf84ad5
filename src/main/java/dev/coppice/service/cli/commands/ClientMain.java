package dev.coppice.service.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** What the launcher runs for a command that calls a service. It starts no service itself. */
@Command(
        name = "coppice",
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        subcommands = {
            UploadCommand.class,
            TrainCommand.class,
            JobsCommand.class,
            PredictCommand.class,
            ScoreCommand.class,
            DownloadCommand.class,
            PromoteCommand.class
        })
public final class ClientMain {
    private ClientMain() {}

    public static void main(String[] arguments) {
        System.exit(run(Shell.ofThisProcess(), arguments));
    }

    /** Gives the exit status. */
    static int run(Shell shell, String... arguments) {
        CommandLine line = new CommandLine(new ClientMain())
                // A value such as @home is the user's text, and names no file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(shell.out(), true, UTF_8))
                .setErr(new PrintWriter(shell.err(), true, UTF_8))
                .setParameterExceptionHandler((error, _) -> {
                    CommandLine command = error.getCommandLine();
                    command.getErr().println(error.getMessage());
                    CommandLine.UnmatchedArgumentException.printSuggestions(error, command.getErr());
                    command.getErr()
                            .printf(
                                    "See '%s --help'.%n",
                                    command.getCommandSpec().qualifiedName());
                    return ExitStatus.USAGE.code();
                });
        prepare(line, shell);
        return line.execute(arguments);
    }

    private static void prepare(CommandLine line, Shell shell) {
        if (line.getCommand() instanceof ClientCommand command) {
            command.runIn(shell);
            line.getCommandSpec()
                    .usageMessage()
                    .exitCodeListHeading("%nExit status:%n")
                    .exitCodeList(ExitStatus.help());
        }
        line.getSubcommands().values().forEach(child -> prepare(child, shell));
    }
}
