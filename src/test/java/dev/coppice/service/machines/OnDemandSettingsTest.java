package dev.coppice.service.machines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It builds settings only, and no client. */
class OnDemandSettingsTest {
    private record Given(Optional<String> master, int workers, Duration joinTimeout, Duration pollInterval, Azure azure)
            implements OnDemandSettings {}

    private record Principal(
            String endpoint,
            Optional<String> identity,
            Optional<String> tenant,
            Optional<String> client,
            Optional<String> secret,
            Optional<String> authority)
            implements OnDemandSettings.Azure {}

    private static MachineSettings settings(String pool, String text) {
        Map<String, String> given = Splitter.on(' ').withKeyValueSeparator('=').split(text);
        Function<String, Optional<String>> value = name -> Optional.ofNullable(given.get(name));
        return new Given(
                        value.apply("master"),
                        Integer.parseInt(given.getOrDefault("workers", "1")),
                        Duration.ofMinutes(8),
                        Duration.ofSeconds(15),
                        new Principal(
                                given.getOrDefault("azure.endpoint", "https://127.0.0.1"),
                                Optional.empty(),
                                value.apply("azure.tenant"),
                                value.apply("azure.client"),
                                value.apply("azure.secret"),
                                Optional.empty()))
                .forPool(pool);
    }

    @Test
    void onlyAScaleSetOrABatchSystemHasMachines() {
        assertThat(settings("spark://head:7077", "workers=4")).isNull();
        assertThat(settings("sge:///w.sh", "master=spark://head:7077 workers=4"))
                .isEqualTo(new MachineSettings("spark://head:7077", 4, 480, 15, null));
    }

    @ParameterizedTest
    @CsvSource({
        "slurm:///w.sh, workers=1, needs COPPICE_MACHINES_MASTER",
        "slurm:///w.sh, master=spark://head:0, COPPICE_MACHINES_MASTER must be",
        "slurm:///w.sh, master=spark://head:70000, COPPICE_MACHINES_MASTER must be",
        "slurm:///w.sh, master=spark://head:1 workers=0, COPPICE_MACHINES_WORKERS",
        "azure://s/g/n, master=spark://head:1, A scale set needs either",
        "azure://s/g/n, master=spark://head:1 azure.tenant=t azure.client=c, A scale set needs either",
        "azure://s/g/n, master=spark://h:1 azure.tenant=t azure.client=c azure.secret=s azure.endpoint=http://h, https"
    })
    void aWrongSettingIsNamed(String pool, String given, String message) {
        assertThatThrownBy(() -> settings(pool, given)).hasMessageContaining(message);
    }
}
