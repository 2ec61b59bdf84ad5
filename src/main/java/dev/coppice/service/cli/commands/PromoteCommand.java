package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.service.cli.ApiClient;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "promote",
        description = "Send an alias's requests to a version, once that is warm.",
        footer = {
            "%nExamples:",
            "  coppice promote fare@3",
            "  coppice promote fare@latest --canary 10",
            "  coppice promote fare --rollback"
        })
final class PromoteCommand extends ClientCommand {
    @Parameters(paramLabel = "VERSION", description = "A reference, such as fare@3, fare@latest or fare@staging.")
    private String reference = "";

    @Option(names = "--alias", paramLabel = "NAME", description = "The alias to move; by default, default.")
    private String alias = "default";

    @Option(
            names = "--canary",
            paramLabel = "PERCENT",
            description = "Give it only this share, beside the alias's version.")
    private @Nullable Double canary;

    @Option(names = "--shadow", description = "Let it score copies of the requests, and answer none.")
    private boolean shadow;

    @Option(names = "--rollback", description = "Return the alias to its version before. Name the model alone.")
    private boolean rollback;

    @Option(
            names = "--from",
            paramLabel = "MOVE",
            description = "The move that --rollback undoes. Required after another rollback.")
    private @Nullable Long from;

    @Option(names = "--allow-new-inputs", description = "Let it take other inputs than the present version.")
    private boolean allowNewInputs;

    @Option(names = "--allow-new-outputs", description = "Let it predict something else.")
    private boolean allowNewOutputs;

    @Override
    ExitStatus run(ApiClient api, Output output) {
        if (Stream.of(canary != null, shadow, rollback).filter(given -> given).count() > 1) {
            throw new UsageException("Give one of --canary, --shadow and --rollback.");
        }
        if (from != null && !rollback) {
            throw new UsageException("--from goes with --rollback.");
        }
        if (rollback == reference.contains("@")) {
            throw new UsageException(
                    rollback
                            ? "--rollback takes a model's name, without a version."
                            : "Name a version, such as %s@latest.".formatted(reference));
        }
        JsonNode moved = rollback
                ? api.send(
                        "POST",
                        ApiPaths.alias(reference, alias) + "/rollback" + (from == null ? "" : "?from=" + from),
                        "")
                : move(api);
        output.warnings(moved);
        output.result(moved, List.of(describe(moved)));
        return ExitStatus.DONE;
    }

    private JsonNode move(ApiClient api) {
        JsonNode target = api.get(ApiPaths.model(reference));
        int version = target.path("version").asInt();
        String path = ApiPaths.alias(target.path("model").asText(), alias);
        ObjectNode request = JsonNodeFactory.instance.objectNode();
        if (canary != null) {
            request.putObject("canary").put("version", version).put("percent", canary);
        } else if (shadow) {
            request.putObject("shadow").put("version", version);
        }
        request.put(
                        "version",
                        request.isEmpty()
                                ? version
                                : api.get(path).path("version").asInt())
                .put("allowNewInputs", allowNewInputs)
                .put("allowNewOutputs", allowNewOutputs);
        return api.send("PUT", path, request.toString());
    }

    private static String describe(JsonNode alias) {
        String second = alias.hasNonNull("canary")
                ? ", and %s%% to version %d"
                        .formatted(
                                alias.at("/canary/percent")
                                        .decimalValue()
                                        .stripTrailingZeros()
                                        .toPlainString(),
                                alias.at("/canary/version").asInt())
                : alias.hasNonNull("shadow")
                        ? ", and copies to version "
                                + alias.at("/shadow/version").asInt()
                        : "";
        return "%s@%s: requests go to version %d%s (move %d)"
                .formatted(
                        alias.path("model").asText(),
                        alias.path("alias").asText(),
                        alias.path("version").asInt(),
                        second,
                        alias.path("move").asLong());
    }
}
