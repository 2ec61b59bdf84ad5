package dev.coppice.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.scoring.ScoreRequest;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredRequestTest {
    /** Today's checks refuse both its rounds and its workers. */
    private static final String NO_LONGER_VALID = """
            {"type":"train","dataset":"trips","model":"fare","label":"y","rounds":0,"workers":-1,"tags":{"team":"a"}}""";

    @Test
    void aRequestThatTodaysChecksRefuseStillOpensWhole() {
        StoredRequest stored = Json.read(NO_LONGER_VALID, StoredRequest.class);

        assertThat(Json.write(stored)).isEqualTo(NO_LONGER_VALID);
        assertThat(stored.label()).isEqualTo("y");
        assertThat(stored.tags()).containsExactly(Map.entry("team", "a"));
    }

    @Test
    void itFailsOnlyWhenItIsRunAndNamesTheField() {
        assertThatThrownBy(() -> JobType.parse(Json.read(NO_LONGER_VALID, StoredRequest.class)))
                .isInstanceOf(CoppiceException.class)
                .hasMessage("'rounds' must be at least 1, but is 0.");
    }

    @Test
    void aValidRequestComesBackAsItWent() {
        ScoreRequest request = Json.read("""
                {"type":"score","dataset":"trips","model":"fare@2","output":{"dataset":"out","uri":"gs://b/out"}}""", ScoreRequest.class);
        StoredRequest stored = StoredRequest.of(request);

        assertThat(JobType.parse(stored)).isEqualTo(request);
        assertThat(stored.outputUri()).isEqualTo("gs://b/out");
    }
}
