package dev.coppice.service.api.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import java.util.List;
import org.junit.jupiter.api.Test;

class CallersTest {
    private static final ApiKeys KEYS = new ApiKeys(List.of("write:one", "write:two"));

    @Test
    void eachKeyAndEachSubjectIsACaller() {
        String token = new PlainJWT(new JWTClaimsSet.Builder().subject("ada").build()).serialize();

        assertThat(Callers.name("Bearer two", KEYS, true)).isEqualTo("key 2");
        assertThat(Callers.name("bearer  one ", KEYS, false)).isEqualTo("key 1");
        assertThat(Callers.name("Bearer " + token, KEYS, true)).isEqualTo("subject ada");
    }

    @Test
    void withoutAuthenticationAllAreOne() {
        ApiKeys none = new ApiKeys(List.of());

        assertThat(Callers.name("Bearer anything", none, false)).isEqualTo(Callers.name(null, none, false));
    }
}
