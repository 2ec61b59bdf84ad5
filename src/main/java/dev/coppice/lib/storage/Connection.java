package dev.coppice.lib.storage;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import org.jspecify.annotations.Nullable;

/**
 * A way into one cloud, as configuration grants it.
 *
 * @param name empty for the anonymous one that serves a request that names none
 * @param account the only Azure storage account that the credential and the endpoint are used for
 * @param endpoint where requests go in place of the vendor's public address
 * @param attempts how often a request is tried when it is throttled, fails on the server or loses its connection
 * @param region where an S3 bucket is first looked for
 * @param style where an S3 request names its bucket; by default in the path if there is an endpoint
 */
public record Connection(
        String name,
        Cloud cloud,
        Credential credential,
        @Nullable String account,
        @Nullable String endpoint,
        int attempts,
        @Nullable String region,
        @Nullable Style style) {
    /** Where an S3 request names its bucket. */
    public enum Style {
        /** In the path. */
        PATH,
        /** In the host's name. */
        VIRTUAL
    }

    /** The pauses between these add up to about half a minute. */
    public static final int DEFAULT_ATTEMPTS = 9;

    public Connection {
        require(name.matches("[\\w-]*"), name, "a name has only letters, digits, - and _");
        require(credential.suits(cloud), name, "its credential is not one for " + cloud);
        require(attempts >= 1, name, "attempts must be at least 1");
        require(
                endpoint == null || endpoint.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?"),
                name,
                "its endpoint must be an http or https address, with no password and no query");
        if (cloud == Cloud.AZURE) {
            require(
                    account != null && Uris.isAccount(account),
                    name,
                    "account must name its storage account, in 3 to 24 small letters and digits");
            boolean token = credential instanceof Credential.ServicePrincipal
                    || credential instanceof Credential.PlatformIdentity;
            require(
                    !token || endpoint == null || endpoint.startsWith("https:"),
                    name,
                    "Azure takes tokens over https only");
        } else {
            require(account == null, name, "account is for Azure only");
        }
        require(cloud == Cloud.S3 || (region == null && style == null), name, "region and style are for S3 only");
        require(
                region == null || region.matches("[A-Za-z0-9][A-Za-z0-9-]{0,62}"),
                name,
                "its region must be a name such as eu-west-1");
        if (credential instanceof Credential.AccessKey key) {
            require(key.id().matches("[^\\s/,]+"), name, "its key must be the access key's id alone");
        }
        if (credential instanceof Credential.AccountKey(Secret key)) {
            require(
                    key.value().matches("[A-Za-z0-9+/]+=*") && key.value().length() % 4 == 0,
                    name,
                    "its key must be the account key alone, in Base64");
        }
        if (credential instanceof Credential.Sas(Secret token)) {
            require(
                    token.value().matches("\\??([\\w-]+=[^\\s&]*&)*sig=[^\\s&]+(&[\\w-]+=[^\\s&]*)*"),
                    name,
                    "its sas must be the token alone, as in sv=...&sig=...");
        }
    }

    /** One with none of S3's settings. */
    public Connection(
            String name,
            Cloud cloud,
            Credential credential,
            @Nullable String account,
            @Nullable String endpoint,
            int attempts) {
        this(name, cloud, credential, account, endpoint, attempts, null, null);
    }

    /** Few stores but AWS's have a host name for each bucket. */
    public boolean hasPathStyle() {
        return style == null ? endpoint != null : style == Style.PATH;
    }

    static Connection anonymous(Cloud cloud, @Nullable String account) {
        return new Connection("", cloud, new Credential.Anonymous(), account, null, DEFAULT_ATTEMPTS);
    }

    /** The reason never repeats a value, which may be a secret in the wrong place. */
    public static void require(boolean condition, String name, String reason) {
        if (!condition) {
            throw invalidRequest("Cannot use the connection '%s': %s.".formatted(name, reason));
        }
    }
}
