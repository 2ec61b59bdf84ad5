package dev.coppice.service.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.storage.Cloud;
import dev.coppice.lib.storage.Connection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionSettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=gcs                                           | Anonymous
            type=gcs identity=default                          | PlatformIdentity
            type=azure account=ours key=c2VjcmV0               | AccountKey
            type=azure account=ours sas=?sv=1&sig=c2VjcmV0     | Sas
            type=azure account=ours tenant=t client=c secret=s | ServicePrincipal
            type=s3 region=eu-west-1                           | Anonymous
            type=s3 key=ID secret=s token=t                    | AccessKey
            """)
    void theSettingsThatAreGivenChooseTheCredential(String settings, String credential) {
        assertThat(connection(settings).credential().getClass().getSimpleName()).isEqualTo(credential);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=azure key=c2VjcmV0                                           | account must name its storage account
            type=azure account=ours key=AccountName=ours;AccountKey=c2VjcmV0  | the account key alone
            type=azure account=ours sas=https://ours.invalid/?sig=c2VjcmV0    | the token alone
            type=azure account=ours key=c2VjcmV0 identity=default             | more than one credential
            type=azure account=ours client=c secret=c2VjcmV0                  | needs tenant, client and secret
            type=azure account=ours identity=default endpoint=http://127.0.0.1:1 | over https only
            type=azure account=ours endpoint=https://ours.invalid/?sig=c2VjcmV0 | no password and no query
            type=gcs key=c2VjcmV0                                             | not one for gcs
            type=gcs file=c2VjcmV0                                            | its file cannot be read
            type=gcs token=c2VjcmV0                                           | token is for S3 only
            type=gcs region=eu-west-1                                         | region and style are for S3 only
            type=s3 secret=c2VjcmV0                                           | needs key and secret
            type=s3 key=c2VjcmV0/x secret=ID                                  | the access key's id alone
            type=s3 key=ID secret=c2VjcmV0 identity=default                   | more than one credential
            type=s3 region=example.invalid/                                   | a name such as eu-west-1
            """)
    void aMistakeIsNamedWithoutTheSecret(String settings, String reason) {
        assertThatThrownBy(() -> connection(settings))
                .hasMessageStartingWith("Cannot use the connection 'lake': ")
                .hasMessageContaining(reason)
                .hasMessageNotContaining("c2VjcmV0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COPPICE_CONNECTIONS_LAKE_ACCOUNT_KEY",
                "COPPICE_CONNECTIONS_MY_LAKE_TYPE",
                "COPPICE_CONNECTIONS_LAKE_PASSWORD"
            })
    void aVariableThatWouldBePassedOverIsRefused(String variable) {
        assertThatThrownBy(() -> ConnectionSettings.checkVariable(variable))
                .hasMessageStartingWith("Unknown setting " + variable);
    }

    @Test
    void everySettingHasAVariable() {
        assertThat(ConnectionSettings.class.getMethods())
                .filteredOn(method -> method.getParameterCount() == 0)
                .allSatisfy(method -> ConnectionSettings.checkVariable(
                        "COPPICE_CONNECTIONS_LAKE_" + method.getName().toUpperCase(Locale.ROOT)));
    }

    /** Quarkus makes the real implementation when it builds the service. */
    private static Connection connection(String settings) {
        Map<String, String> values = Stream.of(settings.split(" ", -1))
                .map(each -> each.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "connection" -> InvocationHandler.invokeDefault(proxy, method, arguments);
            case "type" -> Cloud.valueOf(values.get("type").toUpperCase(Locale.ROOT));
            case "file" -> Optional.ofNullable(values.get("file")).map(Path::of);
            case "attempts" -> OptionalInt.empty();
            default -> Optional.ofNullable(values.get(method.getName()));
        };
        Class<ConnectionSettings> type = ConnectionSettings.class;
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler))
                .connection("lake");
    }
}
