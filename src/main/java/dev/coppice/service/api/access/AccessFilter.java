package dev.coppice.service.api.access;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.RequestIds;
import dev.coppice.service.api.grpc.GrpcStatus;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** Every request passes here first, on its event loop. */
@Singleton
final class AccessFilter {
    private static final String BEARER = "Bearer ";
    static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127\\.\\d+\\.\\d+\\.\\d+|\\[::1]");

    private final ApiKeys keys;
    private final @Nullable OidcTokens tokens;

    private final WrongKeys wrongKeys = new WrongKeys();

    AccessFilter(
            AccessSettings settings,
            @ConfigProperty(name = "quarkus.http.host") String host,
            @ConfigProperty(name = PlainHttp.SETTING) Optional<String> plainHttp)
            throws UnknownHostException {
        keys = new ApiKeys(settings.apiKeys().orElse(List.of()));
        tokens = settings.oidc()
                .issuer()
                .map(issuer -> new OidcTokens(issuer, settings.oidc()))
                .orElse(null);
        if (open() && !InetAddress.getByName(host).isLoopbackAddress()) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "Cannot listen on " + host
                            + " with no authentication. Set COPPICE_API_KEYS or COPPICE_OIDC_ISSUER.");
        }
        if (!InetAddress.getByName(host).isLoopbackAddress()
                && !settings.behindTlsProxy()
                && plainHttp.orElse("enabled").equalsIgnoreCase("enabled")) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "Cannot listen on " + host
                            + " in plain HTTP, where keys could be read on the way. Turn on TLS with QUARKUS_TLS_KEY_STORE_P12_PATH, or set COPPICE_BEHIND_TLS_PROXY=true if a proxy ends it.");
        }
    }

    void install(@Observes Filters filters) {
        filters.register(this::admit, 1000);
    }

    private boolean open() {
        return keys.isEmpty() && tokens == null;
    }

    Optional<OidcTokens> tokens() {
        return Optional.ofNullable(tokens);
    }

    /** The role of a request that was let in with one. It may block. */
    Role roleOf(HttpServerRequest request) {
        if (open()) {
            return Role.ADMIN;
        }
        String token = request.getHeader(io.vertx.core.http.HttpHeaders.AUTHORIZATION)
                .substring(BEARER.length())
                .strip();
        Role ofKey = keys.roleOf(token);
        OidcTokens issuer = tokens;
        return ofKey != Role.ANYONE || issuer == null
                ? ofKey
                : issuer.remembered(token).orElseGet(() -> issuer.check(token));
    }

    private void admit(RoutingContext context) {
        RequestIds.assign(context.request());
        try {
            if (open()) {
                refuseOtherSites(context.request());
            } else if (!authorize(context)) {
                return;
            }
        } catch (CoppiceException e) {
            refuse(context.request(), e);
            return;
        }
        context.next();
    }

    /** A page of any site can make a browser call loopback, or can point its own name there and then read the answers. */
    private static void refuseOtherSites(HttpServerRequest request) {
        HostAndPort host = request.authority();
        if (host != null
                && !host.host().equals("127.0.0.1")
                && !LOOPBACK.matcher(host.host()).matches()) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "Without authentication the service answers only to the name localhost. Set COPPICE_API_KEYS.");
        }
        String origin = request.getHeader(io.vertx.core.http.HttpHeaders.ORIGIN);
        if (origin != null && (host == null || !origin.equals(request.scheme() + "://" + host))) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED, "Without authentication no page of another origin may call the service.");
        }
    }

    /** True if the request may go on now. A token that is new is checked off the event loop, which then goes on. */
    private boolean authorize(RoutingContext context) {
        HttpServerRequest request = context.request();
        Role needed = AccessRules.of(request.method().name(), path(context)).orElse(Role.ADMIN);
        if (needed == Role.ANYONE) {
            return true;
        }
        String header = request.getHeader(io.vertx.core.http.HttpHeaders.AUTHORIZATION);
        if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw new CoppiceException(
                    ErrorCode.UNAUTHENTICATED, "Send an API key or a token in the header 'Authorization: Bearer ...'.");
        }
        String token = header.substring(BEARER.length()).strip();
        Role ofKey = keys.roleOf(token);
        if (ofKey != Role.ANYONE) {
            return require(needed, ofKey);
        }
        OidcTokens issuer = tokens;
        if (issuer == null) {
            refuseLater(
                    context,
                    new CoppiceException(ErrorCode.UNAUTHENTICATED, "The API key is not one of this service's."));
            return false;
        }
        Optional<Role> remembered = issuer.remembered(token);
        if (remembered.isPresent()) {
            return require(needed, remembered.get());
        }
        context.vertx()
                .executeBlocking(() -> require(needed, issuer.check(token)), false)
                .onSuccess(_ -> context.next())
                .onFailure(failure -> refuseLater(context, failure));
        return false;
    }

    /** An address that keeps sending wrong keys waits for each refusal. A right key never waits, whatever its address has sent. */
    private void refuseLater(RoutingContext context, Throwable failure) {
        HttpServerRequest request = context.request();
        long delay = CoppiceException.from(failure).code() == ErrorCode.UNAUTHENTICATED
                ? wrongKeys
                        .delayAfter(request.remoteAddress().host(), System.nanoTime())
                        .toMillis()
                : 0;
        if (delay == 0) {
            refuse(request, failure);
        } else {
            context.vertx().setTimer(delay, _ -> refuse(request, failure));
        }
    }

    private static void refuse(HttpServerRequest request, Throwable failure) {
        if (GrpcStatus.isGrpc(request)) {
            GrpcStatus.fail(request, failure);
        } else {
            Problems.send(request, failure);
        }
    }

    private static String path(RoutingContext context) {
        try {
            return context.normalizedPath();
        } catch (IllegalArgumentException e) {
            throw new CoppiceException(ErrorCode.INVALID_REQUEST, "The path has a broken percent escape.", e);
        }
    }

    private static boolean require(Role needed, Role held) {
        if (!held.includes(needed)) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "This needs the role '" + needed + "', and the caller has "
                            + (held == Role.ANYONE ? "none." : "'" + held + "'."));
        }
        return true;
    }
}
