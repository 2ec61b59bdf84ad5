package dev.coppice.service.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.testing.TestService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * The console as a user works it: by the text of its buttons and labels, waiting for each to appear. A test fails if the
 * page has logged an error, or has asked another host for anything.
 */
final class Browser implements BeforeEachCallback, AfterEachCallback {
    /** A dialog makes the rest of the page inert. */
    private static final String FIND = """
            const [selector, text] = arguments;
            const scope = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document;
            const names = (one) => [one.ariaLabel, one.textContent.trim(), one.querySelector('bdi, span')?.firstChild?.textContent];
            const found = [...scope.querySelectorAll(selector)].filter((one) => one.checkVisibility() && names(one).includes(text)).at(-1);
            return found?.control ?? found;""";

    /** In one script, since a check that runs while the user types may replace the error at any time. */
    private static final String ERROR = """
            const [field] = arguments;
            return field.ariaInvalid && document.getElementById(field.getAttribute('aria-describedby').split(' ').at(-1)).innerText;""";

    private Chromium chromium;
    private Audit audit;
    private URI base;
    private String provider;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        // One for all classes, which JUnit closes at the end of the run.
        ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
        if (store.get(Chromium.class) == null) {
            store.put(Chromium.class, new Chromium());
        }
        chromium = store.get(Chromium.class, Chromium.class);
        audit = new Audit(driver());
        provider = null;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (chromium != null) {
            List<String> errors = audit.errors();
            // Drafts and keys outlast a page.
            driver().executeScript("if (location.origin !== 'null') sessionStorage.clear()");
            driver().get("about:blank");
            // What the page logged while it was being left is not the next test's.
            var _ = audit.errors();
            assertThat(audit.requests())
                    .isNotEmpty()
                    .filteredOn(url -> provider == null || !url.startsWith(provider + "/"))
                    .allSatisfy(url -> assertThat(url).startsWith(base + "/"));
            assertThat(errors).isEmpty();
        }
    }

    RemoteWebDriver driver() {
        return chromium.driver();
    }

    Audit audit() {
        return audit;
    }

    /** Waits for a download to arrive. */
    Path downloaded(String name) {
        Path file = chromium.downloads().resolve(name);
        eventually(() -> assertThat(file).isNotEmptyFile());
        return file;
    }

    void open(TestService service, String fragment) {
        base = service.process().base();
        driver().get(base + "/" + fragment);
    }

    /** The one other host that this test's pages may go to. */
    void mayVisit(String url) {
        provider = url;
    }

    static void eventually(ThrowingRunnable check) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(Integer.getInteger("console.wait-seconds", 60)))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(check);
    }

    private WebElement find(String selector, String text) {
        eventually(() -> assertThat(driver().executeScript(FIND, selector, text))
                .as(() -> "'" + text + "' in:\n" + texts("body"))
                .isNotNull());
        return (WebElement) driver().executeScript(FIND, selector, text);
    }

    void click(String text) {
        eventually(() -> find("a, button, summary, label", text).click());
    }

    WebElement field(String label) {
        return find("label", label);
    }

    /** Types over a field's text, or names the file for it. */
    void fill(String label, String text) {
        eventually(() -> {
            WebElement field = field(label);
            field.clear();
            field.sendKeys(text);
        });
    }

    /** Chooses from a list, or from a picker's suggestions. */
    void choose(String label, String option) {
        if ("combobox".equals(field(label).getDomAttribute("role"))) {
            fill(label, option);
            press(Keys.TAB);
            return;
        }
        eventually(() -> assertThat(field(label).findElements(By.tagName("option")))
                .anyMatch(one -> option.equals(one.getDomProperty("text"))));
        ((WebElement) driver().executeScript(
                                "return [...arguments[0].options].find((one) => one.text === arguments[1])",
                                field(label),
                                option))
                .click();
    }

    /** The error that stands beside a field, which must be marked as invalid. */
    String errorOf(String label) {
        String[] error = new String[1];
        eventually(() -> {
            error[0] = (String) driver().executeScript(ERROR, field(label));
            assertThat(error[0])
                    .as(() -> "'" + label + "' is invalid in:\n" + texts("body"))
                    .isNotNull();
        });
        return error[0];
    }

    /** With {@code -Dconsole.screenshots=FOLDER}, saves the whole page there as NAME-1280.png and NAME-1024.png. */
    void screenshot(String name) {
        String folder = System.getProperty("console.screenshots");
        if (folder == null) {
            return;
        }
        Dimension usual = driver().manage().window().getSize();
        try {
            for (int width : List.of(1280, 1024)) {
                driver().manage().window().setSize(new Dimension(width, usual.height));
                Number hidden =
                        (Number) driver().executeScript("return document.documentElement.scrollHeight - innerHeight");
                driver().manage()
                        .window()
                        .setSize(new Dimension(width, usual.height + Math.min(hidden.intValue(), 3000)));
                driver().executeAsyncScript("setTimeout(arguments[0], 300)");
                Path file = Files.createDirectories(Path.of(folder)).resolve(name + "-" + width + ".png");
                Files.write(file, driver().getScreenshotAs(OutputType.BYTES));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            driver().manage().window().setSize(usual);
        }
    }

    void press(CharSequence... keys) {
        new Actions(driver()).sendKeys(keys).perform();
    }

    /** The spoken name of what has the focus. */
    String focused() {
        return driver().switchTo().activeElement().getAccessibleName().strip();
    }

    void tabTo(String name) {
        List<String> passed = new ArrayList<>();
        while (!focused().equals(name)) {
            assertThat(passed).as("The way to '%s'", name).hasSizeLessThan(50);
            passed.add(focused());
            press(Keys.TAB);
        }
    }

    /** The text, as shown, of each element that matches. */
    List<String> texts(String selector) {
        Object texts = driver().executeScript(
                        "return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText ?? one.textContent)",
                        selector);
        return ((List<?>) texts).stream().map(String::valueOf).toList();
    }

    /** The texts of the cells of the table with that name, by row. */
    List<List<String>> rows(String table) {
        return texts("[aria-label='" + table + "'] tbody tr").stream()
                .map(row -> Stream.of(row.split("\t", -1)).map(String::strip).toList())
                .toList();
    }

    /** The job whose page is shown, as the API has it. */
    String job() {
        return "/api/v1" + URI.create(driver().getCurrentUrl()).getFragment();
    }

    void sees(String... texts) {
        eventually(() -> assertThat(texts("body").getFirst()).contains(texts));
    }

    void doesNotSee(String text) {
        eventually(() -> assertThat(texts("body").getFirst()).doesNotContain(text));
    }

    List<WebElement> all(String selector) {
        return driver().findElements(By.cssSelector(selector));
    }
}
