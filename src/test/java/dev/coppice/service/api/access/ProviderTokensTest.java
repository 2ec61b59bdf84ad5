package dev.coppice.service.api.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jwt.JWTClaimsSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tokens in the forms that Entra ID and Google publish, from a provider on loopback. */
class ProviderTokensTest {
    private static final String CLIENT_ID = "6e74172b-be56-4843-9ff4-e66a39bb12e3";

    private record Settings(
            Optional<String> issuer, Optional<String> audience, String rolesClaim, Optional<List<String>> principals)
            implements AccessSettings.Oidc {
        @Override
        public Optional<String> clientId() {
            return Optional.empty();
        }

        @Override
        public Optional<String> clientSecret() {
            return Optional.empty();
        }

        @Override
        public String scopes() {
            return "openid";
        }
    }

    @AutoClose
    private final TestIssuer provider = new TestIssuer();

    ProviderTokensTest() throws Exception {}

    private OidcTokens tokens(String path, String audience, String claim, String... principals) {
        return new OidcTokens(
                provider.url() + path,
                new Settings(Optional.empty(), Optional.of(audience), claim, Optional.of(List.of(principals))));
    }

    @Test
    void entraIdsTokensOfBothVersionsAreAccepted() throws Exception {
        OidcTokens byRoles = tokens("/tenant/v2.0", CLIENT_ID, "roles");
        String first = provider.sign(provider.claims("read")
                .issuer(TestIssuer.ENTRA_V1)
                .audience("api://" + CLIENT_ID)
                .claim("scp", "user_impersonation coppice.write"));

        assertThat(byRoles.check(first)).isEqualTo(Role.READ);
        assertThat(tokens("/tenant/v2.0", "api://" + CLIENT_ID, "scope").check(first))
                .isEqualTo(Role.WRITE);
        assertThat(byRoles.check(provider.sign(provider.claims("admin")
                        .issuer(provider.url() + "/tenant/v2.0")
                        .audience(CLIENT_ID))))
                .isEqualTo(Role.ADMIN);
        assertThatThrownBy(() -> byRoles.check(provider.sign(provider.claims("admin")
                        .issuer("https://sts.windows.net/other/")
                        .audience(CLIENT_ID))))
                .hasMessageContaining("another issuer");
    }

    @Test
    void googlesTokensGetTheRoleOfTheirSubjectOrVerifiedAddress() throws Exception {
        OidcTokens tokens = tokens("/google", "coppice", "roles", "write:Trainer@example.com", "predict:1077");
        Supplier<JWTClaimsSet.Builder> claims = () -> provider.claims()
                .claim("roles", null)
                .issuer("accounts.google.com")
                .subject("5")
                .claim("email", "trainer@example.com");

        assertThat(tokens.check(provider.sign(claims.get().claim("email_verified", true))))
                .isEqualTo(Role.WRITE);
        assertThat(tokens.check(provider.sign(claims.get().claim("email_verified", false))))
                .isEqualTo(Role.ANYONE);
        assertThat(tokens.check(provider.sign(
                        claims.get().issuer("https://accounts.google.com").subject("1077"))))
                .isEqualTo(Role.PREDICT);
    }
}
