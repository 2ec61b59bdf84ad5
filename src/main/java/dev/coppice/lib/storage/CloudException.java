package dev.coppice.lib.storage;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** A cloud request that failed. It keeps neither the vendor's exception nor its text, which may quote a signature. */
public final class CloudException extends RuntimeException {
    private static final long serialVersionUID = 1;

    enum Kind {
        NO_FILE,
        NO_BUCKET,
        DENIED,
        CHANGED,
        /** Worth another attempt. */
        PASSING,
        /** Passing, but not to be tried again. */
        SPENT,
        UNKNOWN_HOST,
        OTHER
    }

    /** The errors whose status would mislead. S3 can even report a fault in an answer that began with 200. */
    private static final Map<String, Kind> KIND_BY_WORD = Map.of(
            "ContainerNotFound", Kind.NO_BUCKET,
            "NoSuchBucket", Kind.NO_BUCKET,
            "PublicAccessNotPermitted", Kind.DENIED,
            "ExpiredToken", Kind.DENIED,
            "InvalidToken", Kind.DENIED,
            "RequestTimeout", Kind.PASSING,
            "InternalError", Kind.PASSING,
            "SlowDown", Kind.PASSING,
            "NoSuchUpload", Kind.OTHER,
            "InvalidObjectState", Kind.OTHER);

    private final Kind kind;

    private CloudException(Kind kind, String reason) {
        super(reason, null, false, false);
        this.kind = kind;
    }

    /** {@code code} is the vendor's word for the error, if it gave one. */
    public static CloudException answered(int status, @Nullable String code) {
        String word = code != null && code.matches("\\w{1,64}") ? code : "";
        Kind kind = switch (status) {
            case 401, 403 -> Kind.DENIED;
            case 404 -> Kind.NO_FILE;
            case 412, 416 -> Kind.CHANGED;
            case 408, 429, 500, 502, 503, 504 -> Kind.PASSING;
            default -> Kind.OTHER;
        };
        return new CloudException(KIND_BY_WORD.getOrDefault(word, kind), ("HTTP " + status + " " + word).strip());
    }

    /** The failure to get a token. */
    public static CloudException signIn() {
        return new CloudException(Kind.DENIED, "signing in failed");
    }

    /** A refusal of the credential that its status does not show. */
    public static CloudException denied(int status) {
        return new CloudException(Kind.DENIED, "HTTP " + status);
    }

    /** {@code ability} completes "the store does not ...". */
    public static CloudException unsupported(String ability) {
        return new CloudException(Kind.OTHER, "the store does not " + ability);
    }

    public static CloudException cutShort() {
        return new CloudException(Kind.PASSING, "the answer was cut short");
    }

    /** A request that got no whole answer. */
    public static CloudException unanswered(Throwable failure) {
        Throwable root = failure;
        Kind kind = Kind.OTHER;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return new CloudException(Kind.UNKNOWN_HOST, "its host is unknown");
            } else if (cause instanceof SSLHandshakeException && cause.getCause() instanceof CertificateException) {
                return new CloudException(Kind.OTHER, "its host's certificate is not trusted");
            } else if (cause instanceof ConnectException) {
                return new CloudException(Kind.PASSING, "no connection could be made");
            } else if (cause instanceof IOException || cause instanceof TimeoutException) {
                kind = Kind.PASSING;
            }
            root = cause;
        }
        return new CloudException(
                kind,
                (kind == Kind.PASSING ? "the connection was lost, " : "")
                        + root.getClass().getSimpleName());
    }

    /** The same failure, of a request that cannot be repeated. */
    public CloudException asFinal() {
        return kind == Kind.PASSING ? new CloudException(Kind.SPENT, String.valueOf(getMessage())) : this;
    }

    Kind kind() {
        return kind;
    }
}
