package dev.coppice.lib.storage;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/** How a connection signs in. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Credential.Anonymous.class),
    @JsonSubTypes.Type(Credential.PlatformIdentity.class),
    @JsonSubTypes.Type(Credential.AccountKey.class),
    @JsonSubTypes.Type(Credential.Sas.class),
    @JsonSubTypes.Type(Credential.ServicePrincipal.class),
    @JsonSubTypes.Type(Credential.ServiceAccount.class),
    @JsonSubTypes.Type(Credential.AccessKey.class)
})
public sealed interface Credential {
    default boolean suits(Cloud cloud) {
        return switch (this) {
            case Anonymous _, PlatformIdentity _ -> true;
            case AccountKey _, Sas _, ServicePrincipal _ -> cloud == Cloud.AZURE;
            case ServiceAccount _ -> cloud == Cloud.GCS;
            case AccessKey _ -> cloud == Cloud.S3;
        };
    }

    record Anonymous() implements Credential {}

    /** Whatever the SDK's default chain finds on each machine, such as a managed or workload identity. */
    record PlatformIdentity() implements Credential {}

    record AccountKey(Secret key) implements Credential {}

    record Sas(Secret token) implements Credential {}

    /** {@code authority} is where tokens are issued, if not in Azure's public cloud. */
    record ServicePrincipal(
            String tenant,
            String client,
            Secret secret,
            @Nullable String authority) implements Credential {}

    /** The key file's content, so that workers need no copy of the file. */
    record ServiceAccount(Secret json) implements Credential {}

    /** An S3 access key. A temporary one has a session token. */
    record AccessKey(String id, Secret secret, @Nullable Secret token) implements Credential {}
}
