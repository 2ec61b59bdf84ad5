package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What all forms share, on one that the test puts together from the console's modules. */
class ConsoleFormsIT {
    private static final String FORM = """
            const module = (name) => import(`${location.origin}/console/${name}.js`);
            const names = ['api/http', ...['dom', 'errors', 'fields', 'form', 'parts', 'picker', 'replace'].map((name) => `ui/${name}`)];
            const { send, gives, field, input, select, offer, fold, button, form, picker, askBeforeReplacingDataset } =
              Object.assign({}, ...(await Promise.all(names.map(module))));
            const column = select([]);
            const onPick = (entry) => offer(column, entry?.columns.map(({ name }) => name) ?? []);
            const [dataset, output, note, priority] = [picker('datasets', { onPick }), input(), input(), input({ value: '0' })];
            let steps = [];
            const body = (replace) => ({ type: 'transform', dataset: dataset.value, steps: [...steps, { select: [column.value] }],
              output: { dataset: output.value, replace }, priority: Number(priority.value), tags: { note: note.value } });
            const content = [field('Dataset', dataset), field('Column', column), field('Output', output), field('Note', note),
              field('Secret', input({ type: 'password' })), button('Add a step', () => steps.push({ filter: 'x > 1' })),
              fold('More', field('Priority', gives(priority, '/priority')))];
            const submit = () => askBeforeReplacingDataset(output.value).then((yes) => send('POST', 'jobs?wait=60', body(yes)));
            const state = { read: () => steps, restore: (saved) => (steps = saved) };
            window.request = () => JSON.stringify(body());
            document.querySelector('main').append(form(content, 'Send', submit, {}, { state, request: () => ({ route: 'jobs', body: body() }) }));""";

    private static final String AWKWARD = "it's \"$HOME\" `id` \\n {é} !";

    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();

    @Test
    void keepsADraftPlacesErrorsAndAsksBeforeReplacing() {
        String taken = service.upload(Tables.prices(7));
        fillIn(taken);
        browser.fill("Secret", "hunter2");
        browser.click("More");
        browser.fill("Priority", "99999");
        String request = request();

        reload();
        eventually(() -> assertThat(request()).isEqualTo(request).contains("x > 1", "colour"));
        assertThat((String) browser.driver().executeScript("return JSON.stringify(sessionStorage)"))
                .doesNotContain("hunter2");

        browser.click("Send");
        browser.sees("Replace the dataset " + taken + "?", "Its rows are lost");
        browser.screenshot("replace");
        browser.click("Close");
        eventually(() ->
                assertThat(browser.all("dialog, [role=alert], [aria-disabled]")).isEmpty());
        browser.click("Send");
        browser.click("Replace");
        assertThat(browser.errorOf("Priority")).startsWith("“Priority” must be from");
        assertThat(browser.focused()).isEqualTo("Priority");
        assertThat(browser.audit().errors()).containsExactly("400");
        browser.audit().usable();
        browser.screenshot("field-error");

        browser.fill("Priority", "1");
        assertThat(browser.all("[aria-invalid], [role=alert]")).isEmpty();
        browser.click("Send");
        browser.click("Replace");
        browser.doesNotSee("Discard what I typed");
        assertThat(body(service.get("/api/v1/datasets/" + taken), 200).path("columns"))
                .hasSize(1);
        reload();
        assertThat(request()).doesNotContain(taken, "x > 1");

        browser.fill("Note", "unwanted");
        browser.click("Discard what I typed");
        reload();
        assertThat(request()).doesNotContain("unwanted");
    }

    @Test
    void showsARequestThatRunsAsItStands() throws IOException {
        String output = TestService.freshName();
        fillIn(output);
        browser.click("As curl or Python");
        browser.sees("import coppice");
        browser.screenshot("request");
        List<String> snippets = browser.texts(".snippet pre");

        JsonNode job = Json.read(run("sh", "-c", snippets.getFirst()), JsonNode.class);
        assertThat(job.at("/tags/note").asText()).isEqualTo(AWKWARD);
        service.awaitEnd("/api/v1/jobs/" + job.path("id").asText());

        String python = System.getenv("COPPICE_TEST_PYTHON");
        assumeTrue(python != null, "COPPICE_TEST_PYTHON names no Python");
        run(python, "-B", "-c", snippets.getLast());
        JsonNode jobs = body(service.get("/api/v1/jobs?state=succeeded&dataset=" + output), 200)
                .path("items");
        assertThat(jobs).hasSize(2);
        assertThat(jobs.at("/0/request")).isEqualTo(jobs.at("/1/request"));
        assertThat(jobs.at("/0/tags/note").asText()).isEqualTo(AWKWARD);
    }

    /** A test cannot work the browser's own question, so the file is one of the page's private ones. */
    @Test
    void writesALargeDownloadStraightToAFile() {
        String dataset = service.upload("text\n" + ("a".repeat(999) + "\n").repeat(34_000));
        browser.open(service, "#/nowhere");
        browser.sees("No such page");
        browser.driver().executeScript("""
                const folder = await navigator.storage.getDirectory();
                window.showSaveFilePicker = async () => (window.place = await folder.getFileHandle('rows', { create: true }));
                const { download } = await import(`${location.origin}/console/api/download.js`);
                download(`datasets/${arguments[0]}/content`, 'text/csv', 'rows.csv').then(() => (window.saved = true));""", dataset);
        browser.click("Choose where to save it");
        eventually(() -> assertThat(browser.driver().executeScript("return window.saved"))
                .isEqualTo(true));
        assertThat(browser.driver()
                        .executeScript("return (await (await place.getFile()).text()).trim().split('\\n').length"))
                .isEqualTo(34_001L);
        service.delete("/api/v1/datasets/" + dataset).statusCode(204);
    }

    private void fillIn(String output) {
        browser.open(service, "#/nowhere");
        reload();
        browser.choose("Dataset", service.upload(Tables.prices(20)));
        browser.choose("Column", "colour");
        browser.fill("Output", output);
        browser.fill("Note", AWKWARD);
        browser.click("Add a step");
    }

    private static void reload() {
        browser.driver().navigate().refresh();
        browser.sees("No such page");
        browser.driver().executeScript(FORM);
    }

    private static String request() {
        return (String) browser.driver().executeScript("return window.request()");
    }

    private static String run(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("PYTHONPATH", "clients/python/src");
        builder.environment().put("no_proxy", "127.0.0.1");
        Process process = builder.start();
        String output = process.inputReader(UTF_8).readAllAsString();
        String errors = process.errorReader(UTF_8).readAllAsString();
        assertThat(process.onExit().join().exitValue()).as(errors).isZero();
        return output;
    }
}
