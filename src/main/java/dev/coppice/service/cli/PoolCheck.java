package dev.coppice.service.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.PoolStatus;
import dev.coppice.messages.allreduce.AllReduceResult;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** What {@code doctor} finds out about a service's pool. */
record PoolCheck(ApiClient api) {
    PoolStatus status() {
        return Json.read(api.get("/api/v1/cluster").toString(), PoolStatus.class);
    }

    /** How many different GPUs the ready workers have. */
    static int gpus(PoolStatus pool) {
        return (int) pool.workers().stream()
                .map(PoolStatus.Worker::gpu)
                .filter(Objects::nonNull)
                .distinct()
                .count();
    }

    /** Has the pool time its all-reduce, and says what the smallest and the largest message show. */
    String allReduce(Device device, int workers) {
        JsonNode answer =
                api.run(Json.write(Map.of("type", "allReduce", "device", device, "workers", workers)), _ -> {});
        AllReduceResult result = Json.read(answer.toString(), AllReduceResult.class);
        return String.format(
                Locale.ROOT,
                "%d workers on %d host(s), through %s: %.3f ms for %d bytes, %.2f GB/s on the bus at %d MiB",
                result.workers(),
                result.hosts().stream().distinct().count(),
                result.device() == Device.CUDA ? "NCCL" : "XGBoost's sockets",
                result.timings().getFirst().seconds() * 1e3,
                result.timings().getFirst().bytes(),
                result.timings().getLast().busBytesPerSecond() / 1e9,
                result.timings().getLast().bytes() >> 20);
    }
}
