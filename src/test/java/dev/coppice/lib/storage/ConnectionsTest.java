package dev.coppice.lib.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every refusal here comes before any request. The endpoints are a port that the test holds, and does not listen on. */
class ConnectionsTest {
    private static final Secret SECRET = new Secret("c2VjcmV0");

    private final Socket closed = new Socket();
    private final Connections connections;
    private final Storage storage;

    ConnectionsTest() throws IOException {
        closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        String nowhere = "http://127.0.0.1:" + closed.getLocalPort();
        Connection lake =
                new Connection("my-lake", Cloud.AZURE, new Credential.AccountKey(SECRET), "ours", nowhere + "/ours", 1);
        Connection google = new Connection("google", Cloud.GCS, new Credential.Anonymous(), null, nowhere, 1);
        Connection amazon = new Connection("amazon", Cloud.S3, new Credential.Anonymous(), null, nowhere, 1);
        connections = new Connections(List.of(lake, google));
        storage = CloudStoreTest.storage(lake, google, amazon);
    }

    @AfterEach
    void release() throws IOException {
        closed.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            abfss://box@theirs.dfs.core.windows.net/x              | my-lake | is for 'ours' only
            abfss://box@ours.dfs.example.invalid/x                 | my-lake | its host must end in dfs.core.windows.net
            abfss://box@ours.dfs.core.windows.net.example.invalid/ | my-lake | its host must end in dfs.core.windows.net
            abfss://box@ours.dfs.core.windows.net:8080/x           | my-lake | Only a connection can set an endpoint
            abfss://box@127.0.0.1/x                                | my-lake | Only a connection can set an endpoint
            az://box/../other/x                                    | my-lake | cannot hold '..'
            az://box/%2e%2e%2Fother/x                              | my-lake | cannot hold '..'
            az://box/x?sv=1&sig=c2VjcmV0                           | my-lake | credentials belong in a connection
            abfss://box:c2VjcmV0@ours.dfs.core.windows.net/x       | my-lake | credentials belong in a connection
            gs://bucket/x?X-Goog-Signature=c2VjcmV0                | google  | credentials belong in a connection
            https://ours.blob.core.windows.net/box/x               | my-lake | Use abfss://CONTAINER@ACCOUNT
            gs://127.0.0.1:1/x                                     | google  | Only a connection can set an endpoint
            gs://bucket/x                                          | my-lake | it is in gcs, and the connection 'my-lake' is for azure
            gs://bucket/x                                          | gogle   | Did you mean 'google'?
            gs://bucket/x                                          | c2VjcmV0== | Unknown connection: it must be a name
            gs://bucket/*.parquet                                  | google  | cannot be a glob
            gs://bucket/x                                          |         | needs a 'connection'
            s3://bucket/x?X-Amz-Security-Token=c2VjcmV0            | amazon  | credentials belong in a connection
            s3a://ID:c2VjcmV0/more@bucket/x                        | amazon  | Only a connection can set an endpoint or a key
            s3://bucket/x                                          | google  | it is in s3, and the connection 'google' is for gcs
            """)
    void refuses(String uri, String connection, String reason) {
        assertThatThrownBy(() -> storage.target(uri, connection))
                .hasMessageContaining(reason)
                .hasMessageNotContaining(SECRET.value());
    }

    @Test
    void anAccountComesFromTheUriTheRequestOrTheConnection() {
        Address bare = Uris.parse("az://box/x");

        assertThat(connections.top(bare, null, "open").text()).isEqualTo("abfss://box@open.dfs.core.windows.net");
        assertThat(connections.top(bare, "My-Lake", null).text())
                .isEqualTo("abfss://box@ours.dfs.core.windows.net#my-lake");
        assertThatThrownBy(() -> connections.top(bare, null, null)).hasMessageContaining("no storage account is named");
        assertThatThrownBy(() -> connections.top(bare, null, "example.invalid/"))
                .hasMessageContaining("'account' must be");
        assertThatThrownBy(() -> connections.top(bare, "my-lake", "theirs")).hasMessageContaining("is for 'ours' only");
    }

    @Test
    void aNationalCloudIsReachedThroughItsEndpoint() {
        Connections national = new Connections(List.of(new Connection(
                "gov", Cloud.AZURE, new Credential.Anonymous(), "ours", "https://ours.blob.core.example.invalid", 1)));

        assertThat(national.top(Uris.parse("abfss://box@ours.dfs.core.example.invalid/x"), "gov", null))
                .isEqualTo(national.top(Uris.parse("az://box"), "gov", null));
    }

    @Test
    void aStoredLocationIsCheckedAgainstTodaysConnection() {
        Location old = Json.read("\"abfss://box@former.dfs.core.windows.net/x#my-lake\"", Location.class);

        assertThatThrownBy(() -> storage.open(old)).hasMessageContaining("is for 'ours' only");
    }

    @Test
    void anEndpointThatIsDownSaysSo() {
        assertThatThrownBy(() -> storage.resolve(List.of("az://box/x"), "my-lake", null))
                .hasMessageContaining("no connection could be made");
        assertThatThrownBy(() -> storage.resolve(List.of("gs://box/x"), "google", null))
                .hasMessageContaining("no connection could be made");
        assertThatThrownBy(() -> storage.resolve(List.of("s3://box/x"), "amazon", null))
                .hasMessageContaining("no connection could be made");
    }

    @Test
    void settingsTravelWithTheirSecretsAndPrintWithout() {
        List<Credential> azure = List.of(
                new Credential.Anonymous(),
                new Credential.PlatformIdentity(),
                new Credential.AccountKey(SECRET),
                new Credential.Sas(new Secret("sig=" + SECRET.value())),
                new Credential.ServicePrincipal("t", "c", SECRET, null));
        List<Connection> all = Stream.concat(
                        azure.stream().map(credential -> new Connection("a", Cloud.AZURE, credential, "ours", null, 1)),
                        Stream.of(
                                new Connection("g", Cloud.GCS, new Credential.ServiceAccount(SECRET), null, null, 1),
                                new Connection(
                                        "s",
                                        Cloud.S3,
                                        new Credential.AccessKey("id", SECRET, SECRET),
                                        null,
                                        null,
                                        1,
                                        "auto",
                                        Connection.Style.PATH)))
                .toList();
        StorageSettings settings = new StorageSettings("gs://box", "g", List.of(), all, 1L);

        assertThat(Json.read(Json.write(settings), StorageSettings.class)).isEqualTo(settings);
        assertThat(settings.toString()).doesNotContain(SECRET.value());
    }

    @Test
    void aCloudRootNeedsAConnection() {
        assertThatThrownBy(() -> new Storage(new StorageSettings("gs://box/root", List.of())))
                .hasMessageContaining("COPPICE_STORAGE_CONNECTION");
    }

    @Test
    void aLocalTargetLiesInTheRootsAndApartFromOurFiles(@TempDir Path temp) {
        Storage local = new Storage(new StorageSettings(temp + "/data/storage", List.of(temp.toString())));

        assertThat(local.target(temp.toUri() + "out/", null).path()).isEqualTo(temp + "/out");
        assertThatThrownBy(() -> local.target("file:///elsewhere", null)).hasMessageContaining("COPPICE_LOCAL_ROOTS");
        assertThatThrownBy(() -> local.target(temp.toUri() + "data/storage/models", null))
                .hasMessageContaining("its own files");
        assertThatThrownBy(() -> local.target(temp.toUri() + "data", null)).hasMessageContaining("its own files");
    }
}
