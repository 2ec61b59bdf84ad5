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
    void aNamedKeyIsKnownByItsName() {
        ApiKeys keys = new ApiKeys(List.of("ci=write:a=b:c", "read:x=y", "ci=write:next"));

        assertThat(Callers.name("Bearer a=b:c", keys, false)).isEqualTo("key ci");
        assertThat(Callers.name("Bearer next", keys, false)).isEqualTo("key ci");
        assertThat(Callers.name("Bearer x=y", keys, false)).isEqualTo("key 2");
        assertThat(keys.roleOf("a=b:c")).isEqualTo(Role.WRITE);
    }

    @Test
    void withoutAuthenticationAllAreOne() {
        ApiKeys none = new ApiKeys(List.of());

        assertThat(Callers.name("Bearer anything", none, false)).isEqualTo(Callers.name(null, none, false));
    }
}
