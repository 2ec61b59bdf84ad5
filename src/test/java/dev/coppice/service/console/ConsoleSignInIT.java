package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Signing in through a provider, in a real browser. */
class ConsoleSignInIT {
    private static final String SIGN_IN = "Sign in at 127.0.0.1";

    @RegisterExtension
    static final Browser browser = new Browser();

    private static TestProvider provider;
    private static TestService service;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        provider = new TestProvider();
        service = new TestService(
                folder,
                Map.of(
                        "coppice.serve-only",
                        "true",
                        "COPPICE_API_KEYS",
                        "ci=write:key-write,predict:key-predict",
                        "COPPICE_OIDC_ISSUER",
                        provider.url(),
                        "COPPICE_OIDC_AUDIENCE",
                        TestProvider.AUDIENCE,
                        "COPPICE_OIDC_CLIENT_ID",
                        TestProvider.CLIENT,
                        "COPPICE_OIDC_CLIENT_SECRET",
                        TestProvider.SECRET));
    }

    @AfterAll
    static void stop() {
        service.close();
        provider.close();
    }

    @BeforeEach
    void allowTheProvider() {
        browser.mayVisit(provider.url());
    }

    @Test
    void returnsToThePageAndItsDraftUntilSomeoneElseSignsIn() {
        provider.signsIn("ann", "write");
        browser.open(service, "#/models?q=fare");
        browser.sees(SIGN_IN);
        browser.audit().usable();
        browser.screenshot("sign-in");
        browser.click(SIGN_IN);
        browser.sees("ann@example.com · write", "Nothing matches");
        assertThat(browser.driver().getCurrentUrl()).isEqualTo(service.process().base() + "/#/models?q=fare");

        typeADraft("anns-model");
        expire();
        browser.click(SIGN_IN);
        assertThat(draftOf("ann")).isEqualTo("anns-model");

        // A key replaces the token without leaving the page.
        expire();
        browser.fill("API key", "key-write" + Keys.ENTER);
        assertThat(draftOf("key ci")).isEmpty();

        browser.click("Close");
        typeADraft("cis-model");
        browser.click("Close");
        browser.click("Sign out");
        browser.sees("What you typed into 1 form and did not send is discarded.");
        browser.click("Sign out");
        provider.signsIn("bob", "read");
        browser.click(SIGN_IN);
        browser.sees("bob@example.com · read");
        assertThat(stored()).doesNotContain("-model", "key-write");
        browser.click("Import");
        browser.sees("This needs the role write, and you have read.");

        browser.click("Sign out");
        browser.sees(SIGN_IN);
        assertThat(provider.signOuts())
                .singleElement()
                .satisfies(asked -> assertThat(asked).containsKey("id_token_hint"));
        assertThat(stored()).doesNotContain("eyJ");
        assertThat(browser.audit().errors()).containsOnly("401");
    }

    @Test
    void saysWhyASignInFailed() {
        browser.open(service, "#/jobs");
        provider.signsIn(null);
        fails("The provider did not sign you in: <b>No consent");
        provider.signsIn("eve");
        fails("this account has no role in Coppice");
        provider.signsIn("ann", "admin");
        provider.misreads("nonce");
        fails("belongs to another sign-in");
        provider.misreads("code_challenge");
        fails("the provider answered with invalid_grant");
        assertThat(browser.driver().getCurrentUrl()).endsWith("/#/jobs");
        provider.misreads("state");
        fails("was not started in this tab");
        browser.screenshot("sign-in-error");

        browser.fill("API key", "wrong" + Keys.ENTER);
        assertThat(browser.errorOf("API key")).contains("no API key");
        browser.fill("API key", "key-predict" + Keys.ENTER);
        browser.sees("The console needs the role read.");
        assertThat(browser.audit().errors()).containsOnly("400", "401", "403");
    }

    @Test
    void tellsAnyoneOfTheProviderButNotItsSecret() {
        browser.open(service, "#/jobs");
        browser.sees(SIGN_IN);
        assertThat(browser.audit().errors()).containsExactly("401");
        assertThat(service.get("/api/v1/sign-in").statusCode(200).extract().asString())
                .contains(provider.url() + "/authorize")
                .doesNotContain("secret");
        String code = "{`code`: `%s`, `codeVerifier`: `%s`, `redirectUri`: `%s`}";
        String verifier = "v".repeat(43);
        Map.of(
                        code.formatted("unknown", verifier, provider.url()), "invalid_grant",
                        code.formatted("unknown", "short", provider.url()), "'codeVerifier' must be",
                        code.formatted("c".repeat(10_000), verifier, provider.url()), "Content-Length below")
                .forEach((body, reason) -> assertThat(
                                problem(service.send("POST", "/api/v1/sign-in", json(body)), 400, "invalid_request"))
                        .contains(reason));
    }

    private static void fails(String reason) {
        browser.click(SIGN_IN);
        browser.sees(reason);
        assertThat(stored()).doesNotContain("eyJ", "verifier");
    }

    private static void typeADraft(String model) {
        browser.click("Import");
        browser.fill("Model", model);
    }

    private static String draftOf(String caller) {
        eventually(() -> assertThat(browser.texts("#caller").toString()).contains(caller));
        eventually(() -> assertThat(browser.all("dialog")).isEmpty());
        browser.click("Import");
        return browser.field("Model").getDomProperty("value");
    }

    /** The page's next request finds that out. */
    private static void expire() {
        browser.driver()
                .executeScript(
                        "sessionStorage.setItem('coppice.key', arguments[0]); document.querySelector('.toolbar').oninput()",
                        provider.expiredToken());
        browser.sees("Your sign-in has expired.");
    }

    private static String stored() {
        return (String) browser.driver()
                .executeScript("return JSON.stringify([sessionStorage, localStorage, document.cookie])");
    }
}
