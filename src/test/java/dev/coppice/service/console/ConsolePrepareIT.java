package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** From a file with gaps and strings to a model, with no JSON typed. */
class ConsolePrepareIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    /** Every tenth row has no age, every twentieth has a dash for its weight, and the first has no price. */
    private static final String ORDERS = IntStream.range(0, 120)
            .mapToObj(i -> "%d;2024-03-%02d 10:00:00;%s;%s;%s;%s\n"
                    .formatted(
                            1000 + i,
                            1 + i % 28,
                            List.of("Lima", "Oslo", "<b>Rome</b>").get(i % 3),
                            i % 10 == 0 ? "" : 20 + i % 40,
                            i % 20 == 5 ? "-" : i % 6,
                            i == 0 ? "" : 10 * (i % 3) + i % 6))
            .collect(Collectors.joining("", "order_id;placed;city;age;net weight;price\n", ""));

    private final TestService service = TestService.shared();
    private final String name = freshName();

    /** A form asks the service while it is typed in, so half a word may be refused too. */
    @AfterEach
    void onlyRefusalsWereLogged() {
        assertThat(browser.audit().errors()).isSubsetOf("400", "409");
    }

    @Test
    void correctsPreparesTrainsAndRunsAgain(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve(name + ".csv"), ORDERS);
        upload(file);
        correctTheReading();
        prepare();
        lookAtThePipeline();
        train();
        runAgain();

        upload(file);
        browser.sees("Replace the dataset " + name + "?", "Its rows are lost");
        browser.click("Close");
        browser.click("Close");
        assertThat(get("datasets/" + name + "/reading")
                        .at("/options/csv/nullValues/0")
                        .asText())
                .isEqualTo("-");

        browser.open(service, "#/pipelines/" + name);
        browser.click("Delete");
        browser.sees("Models keep their own copy");
        browser.click("Delete");
        eventually(() -> service.get("/api/v1/pipelines/" + name).statusCode(404));
        browser.sees("Saved steps with what they learnt");
    }

    private void upload(Path file) {
        browser.open(service, "#/datasets");
        browser.click("Upload a file");
        browser.fill("File", file.toString());
        browser.click("Upload");
    }

    private void correctTheReading() {
        browser.sees("No job can use net weight", "The first 20 rows");
        browser.screenshot("dataset-in-doubt");
        browser.click("Correct the reading");
        browser.sees("6 columns between semicolons", "in doubt");
        browser.screenshot("reading-in-doubt");
        browser.fill("Encoding", "klingon");
        assertThat(browser.errorOf("Encoding")).contains("Unknown “Encoding” 'klingon'");
        browser.screenshot("reading-error");
        browser.fill("Encoding", "utf-8");
        browser.fill("Text that means missing", "-");
        eventually(() -> assertThat(browser.rows("Rows as read"))
                .map(row -> row.get(4))
                .startsWith("0", "1", "2", "3", "4", "missing"));
        browser.audit().usable();
        browser.click("Apply");
        browser.sees("net weight: string to integer");
        browser.click("Read it again");
        browser.sees("The first 20 rows");
    }

    private void prepare() {
        browser.click("Prepare");
        browser.sees("The first 20 rows, 6 columns");
        browser.doesNotSee("Discard what I typed");
        browser.screenshot("prepare-no-steps");
        addStep("Derive columns");
        browser.press("heavy", Keys.TAB, "1 + wei");
        complete("\"net weight\"");
        browser.press(" > 3");
        addStep("Filter rows");
        browser.press("heavi");
        assertThat(browser.errorOf("Keep rows where"))
                .isEqualTo("Unknown column 'heavi' in step 2. Did you mean 'heavy'?");
        browser.sees("These are the rows before step 2, which has an error");
        browser.screenshot("prepare-error");
        browser.click("Start");
        assertThat(browser.errorOf("Output dataset")).isNotEmpty();
        assertThat(browser.errorOf("Keep rows where")).contains("heavi");
        browser.field("Keep rows where").sendKeys(Keys.END);
        browser.press(Keys.BACK_SPACE);
        complete("heavy");
        browser.press(" OR da");
        complete("day()");
        browser.press("placed", Keys.END, " > 14");
        browser.sees("Keeps 86 of 120 rows (71.7%)");

        browser.click("Move step 2 up");
        assertThat(browser.errorOf("Keep rows where")).contains("Unknown column 'heavy'");
        browser.click("Remove step 1");
        browser.click("Undo");
        browser.click("Move step 1 down");
        addStep("Fill gaps with the mean or median");
        browser.press("age", Keys.ENTER);
        addStep("Code categories");
        browser.press("city", Keys.ENTER);
        browser.sees("The first 20 of 86 rows, 7 columns");
        eventually(() -> assertThat(browser.rows("Preview"))
                .allSatisfy(row -> assertThat(row.get(2)).matches("[234]"))
                .noneMatch(row -> row.get(3).equals("missing")));

        browser.click("Start");
        assertThat(browser.errorOf("Output dataset")).isNotEmpty();
        String taken = service.upload("a\n1\n");
        browser.fill("Output dataset", taken);
        browser.fill("Save as the pipeline", name);
        browser.click("As curl or Python");
        browser.sees("save_pipeline=\"" + name, "\"savePipeline\": \"" + name);
        browser.audit().usable();
        browser.screenshot("prepare-full");
        browser.click("Start");
        browser.sees("Replace the dataset " + taken + "?");
        browser.click("Replace");
        browser.sees("Dropped 34 of 120 rows (28.3%)", "They are saved as the pipeline");
        browser.screenshot("transform-job");
        assertThat(get("datasets/" + taken).path("rows").asInt()).isEqualTo(86);
    }

    private void lookAtThePipeline() {
        browser.click(name + "@1");
        browser.sees("Compute heavy as 1 + \"net weight\" > 3.", "Fills with", "Codes for 3 values");
        browser.click("Codes of city");
        browser.sees("<b>Rome</b>");
        browser.audit().usable();
        browser.screenshot("pipeline");
        browser.click("Versions");
        eventually(
                () -> assertThat(browser.rows("Versions")).map(List::getFirst).containsExactly(name + "@1"));
        browser.click("Use in training");
    }

    private void train() {
        browser.sees("Choose a dataset and a label");
        browser.choose("Label", "price");
        browser.sees(name + "-price is a new model", "The model learns from 4 of 7 columns");
        eventually(() -> assertThat(browser.texts(".features label"))
                .map(text -> text.replaceAll("\\s+", " "))
                .contains(
                        "order_id Left out: its values hardly repeat, as an id's do. Tick it to use it.",
                        "price It is the label.")
                .anyMatch(text -> text.startsWith("placed It is a timestamp.")));
        addStep("Drop rows with gaps");
        browser.press("net weight", Keys.ENTER);
        browser.click("age");
        browser.fill("Rounds", "0");
        assertThat(browser.errorOf("Rounds")).startsWith("“Rounds” must be");
        assertThat(browser.field("Tree depth").getDomAttribute("placeholder")).isEqualTo("6");
        browser.screenshot("train-error");
        browser.fill("Rounds", "5");

        browser.click("Datasets");
        browser.click("Train");
        browser.sees("The model learns from 3 of 7 columns");
        browser.driver().navigate().refresh();
        browser.sees("The model learns from 3 of 7 columns", "You left it out.");
        browser.audit().usable();
        browser.screenshot("train-full");
        browser.click("Start");
        browser.sees(name + "-price@1 is ready", "Dropped 34 of 120 rows", "Dropped 3 of 86 rows");
        browser.screenshot("train-job");
        JsonNode job = service.awaitEnd(browser.job());
        assertThat(job.path("request")).isEqualTo(Json.read(json("""
                {`type`: `train`, `dataset`: `%1$s`, `model`: `%1$s-price`, `label`: `price`, `pipeline`: `%1$s@1`,
                 `steps`: [{`dropMissing`: {`columns`: [`net weight`]}}], `exclude`: [`age`], `rounds`: 5}""".formatted(name)), JsonNode.class));
        assertThat(texts(job.at("/result/features"))).containsExactly("city", "net weight", "heavy");
    }

    private void runAgain() {
        browser.click("Run again");
        browser.sees("exists, with 1 version", "The alias default stays at version 1");
        browser.doesNotSee("Discard what I typed");
        browser.fill("Saved pipeline", " ");
        browser.sees("price is missing in 1 of 114 rows. That fails the job");
        browser.choose("On a missing label", "Drop the row");
        browser.click("order_id");
        browser.click("More options");
        browser.fill("Promote to the alias", "default");
        browser.click("Even if it takes other inputs");
        browser.sees("its live traffic move from version 1 to the new one", "You chose them one by one");
        browser.screenshot("train-again");
        browser.click("Start");
        browser.sees("Move the alias default?", "now answers with version 1");
        browser.click("Train and move it");
        browser.sees(name + "-price@2 is ready");
        assertThat(texts(service.awaitEnd(browser.job()).at("/result/features")))
                .containsExactly("order_id", "city", "net weight");
    }

    @Test
    void writesStepsThatReadOtherRowsAndDatasets() {
        String sales = service.upload("shop,day,amount\na,1,10\na,2,30\nb,1,5\n");
        String later = service.upload("shop,day,amount\nb,2,7\n");
        String shops = service.upload("code,region\na,north\nb,south\n");
        browser.open(service, "#/prepare");
        browser.sees("Choose a dataset to see its rows");
        browser.screenshot("prepare-empty");
        browser.choose("Dataset", sales);
        addStep("Append datasets");
        browser.press(later, Keys.ENTER);
        addStep("Look up in another dataset");
        browser.press(shops);
        browser.fill("Key column", "shop");
        browser.fill("Its name there", "co");
        complete("code");
        addStep("Compute over windows");
        browser.press("shop", Keys.ENTER);
        browser.choose("Order by", "day");
        browser.fill("Name", "total");
        browser.fill("Function", "sum(amount)");
        addStep("Add group statistics");
        browser.press("region", Keys.ENTER);
        addStep("Encode by the label");
        browser.press("region", Keys.ENTER);
        browser.choose("Mean of", "amount");
        addStep("Bucket by bounds");
        browser.press("amount", Keys.ENTER);
        browser.fill("Bounds", "8, 20");
        addStep("Cross columns");
        browser.press("shop", Keys.ENTER, "day", Keys.ENTER);
        addStep("Hash values");
        browser.press("shop_x_day", Keys.ENTER);
        browser.fill("Buckets", "1");
        assertThat(browser.errorOf("Buckets")).contains("from 2");
        browser.fill("Buckets", "16");
        addStep("Sort rows");
        browser.press("total", Keys.ENTER);
        browser.choose("Of those, descending", "total");

        browser.sees("Makes 4 rows of 3");
        eventually(() -> assertThat(browser.rows("Preview"))
                .map(row -> String.join(" ", row.get(0), row.get(2), row.get(4), row.get(5)))
                .containsExactly("a 2 40 2", "b 0 12 2", "a 1 10 2", "b 0 5 2"));
        browser.screenshot("prepare-many");
        browser.choose("Show the rows", "After 2: Look up in another dataset");
        browser.sees("4 columns", "north");
    }

    @Test
    void keepsTwoRowsOfOneNameUntilTheyAreDiscarded() {
        browser.open(service, "#/prepare/" + service.upload("a\n1\n"));
        addStep("Derive columns");
        browser.press("twin", Keys.TAB, "1");
        browser.click("Add another to Derived columns");
        browser.press("twin", Keys.TAB, "2");
        browser.driver().navigate().refresh();
        browser.sees("twin is here twice.");
        assertThat(browser.all(".step input"))
                .map(field -> field.getDomProperty("value"))
                .containsExactly("twin", "1", "twin", "2");
        browser.fill("Name", "other");
        eventually(() -> assertThat(browser.rows("Preview")).containsExactly(List.of("1", "1", "2")));

        browser.click("Discard what I typed");
        browser.click("Discard");
        browser.sees("1 column.");
        browser.doesNotSee("Discard what I typed");

        browser.open(service, "#/prepare/" + name);
        assertThat(browser.errorOf("Dataset")).isEqualTo("No dataset is named " + name + ".");
    }

    /** It leaves the focus in the step's first field. */
    private static void addStep(String title) {
        browser.choose("Next step", title);
        browser.click("Add the step");
    }

    /** Takes the first suggestion by keyboard, which must be this one. */
    private static void complete(String suggestion) {
        eventually(() -> assertThat(browser.texts("[role=option] bdi")).startsWith(suggestion));
        browser.press(Keys.ARROW_DOWN, Keys.ENTER);
    }

    private JsonNode get(String route) {
        return body(service.get("/api/v1/" + route), 200);
    }
}
