package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * Azure Resource Manager for one Uniform scale set, and the sign-in for it, on loopback. It has four operations of the
 * Compute REST API: Get, Update, Delete Instances, and List of the set's machines. A change ends when its operation is
 * polled for the second time. As in Azure, a capacity below the number of instances deletes some.
 */
public final class ScaleSetServer implements AutoCloseable {
    public static final String SET = "00000000-0000-0000-0000-000000000000/team/gpus";
    public static final String TOKEN = "made-up-token";
    public static final String SECRET = "made-up-secret";
    private static final String PATH = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/team"
            + "/providers/Microsoft.Compute/virtualMachineScaleSets/gpus";
    private static final int PAGE = 2;

    static {
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private static final class Instance {
        String provisioning = "Creating";
        String power;
    }

    private static final class Change {
        int polls;
        Supplier<Map<String, Object>> end;
        Map<String, Object> outcome;
    }

    private record Answer(int status, Object body, Map<String, String> headers) {}

    private final HttpsServer server;
    private final SSLContext tls;
    private final Path keys;
    private final TreeMap<Integer, Instance> instances = new TreeMap<>();
    private final List<Change> changes = new ArrayList<>();
    private final List<String> requests = new ArrayList<>();
    private final Map<String, Object> properties = new HashMap<>();
    private Consumer<String> boot;
    private Consumer<String> halt;
    private Runnable beforeUpdate;
    private int nextId;
    private int version;
    private int quota;
    private int throttled;
    private boolean soldOut;

    public ScaleSetServer(Path folder) throws IOException, GeneralSecurityException {
        reset();
        keys = folder.resolve("scale-set.p12");
        tls = AzureSignIn.selfSigned(keys);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 16);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/", this::handle);
        server.start();
    }

    /** An empty set with no faults. */
    public synchronized void reset() {
        instances.clear();
        changes.clear();
        requests.clear();
        properties.putAll(Map.of("orchestrationMode", "Uniform", "overprovision", false));
        boot = _ -> {};
        halt = _ -> {};
        beforeUpdate = () -> {};
        nextId = 0;
        quota = Integer.MAX_VALUE;
        throttled = 0;
        soldOut = false;
    }

    public String endpoint() {
        return "https://127.0.0.1:" + server.getAddress().getPort();
    }

    public SSLContext tls() {
        return tls;
    }

    /** The flags with which another JVM trusts this server. */
    public String trustFlags() {
        return "-Djavax.net.ssl.trustStore=" + keys + " -Djavax.net.ssl.trustStorePassword=" + AzureSignIn.PASSWORD;
    }

    /** Each is given the host name of an instance that has started or stopped running. */
    public synchronized void onPower(Consumer<String> on, Consumer<String> off) {
        boot = on;
        halt = off;
    }

    public synchronized void quota(int machines) {
        quota = machines;
    }

    public synchronized void throttleNext(int count) {
        throttled = count;
    }

    /** New instances are accepted, and then fail for lack of hardware. */
    public synchronized void soldOut(boolean out) {
        soldOut = out;
    }

    public synchronized void property(String name, Object value) {
        properties.put(name, value);
    }

    /** Someone else adds these instances just before the next update arrives. */
    public synchronized void growBeforeNextUpdate(int count) {
        beforeUpdate = () -> {
            create(count).forEach(this::start);
            beforeUpdate = () -> {};
        };
    }

    /** A spot eviction, under the policy Delete or Deallocate. */
    public synchronized void evict(String host, String policy) {
        int id = Integer.parseInt(host.substring("gpus".length()), 36);
        halt.accept(host);
        if (policy.equals("Delete")) {
            instances.remove(id);
            version++;
        } else {
            instances.get(id).power = "deallocated";
        }
    }

    public synchronized List<String> hosts() {
        return instances.keySet().stream().map(ScaleSetServer::host).toList();
    }

    /** Each request so far, as its method, its path below the set, and the status that it got. */
    public synchronized List<String> requests() {
        return List.copyOf(requests);
    }

    private static String host(int id) {
        String digits = Integer.toString(id, 36);
        return "gpus" + "0".repeat(6 - digits.length()) + digits;
    }

    private synchronized void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Answer answer =
                answer(exchange, path, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        requests.add(exchange.getRequestMethod() + " " + path.replace(PATH, "set") + " " + answer.status());
        byte[] body =
                answer.body() == null ? new byte[0] : Json.write(answer.body()).getBytes(UTF_8);
        answer.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        CloudServer.answer(exchange, answer.status(), body);
    }

    private Answer answer(HttpExchange exchange, String path, String body) {
        if (path.equals("/tenant/oauth2/v2.0/token")) {
            return body.contains("client_secret=" + SECRET)
                    ? ok(Map.of("access_token", TOKEN, "token_type", "Bearer", "expires_in", 3600))
                    : new Answer(401, Map.of("error", "invalid_client"), Map.of());
        }
        if (!("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            return error(401, "InvalidAuthenticationToken", "The access token is invalid.");
        }
        String query = String.valueOf(exchange.getRequestURI().getQuery());
        if (!query.contains("api-version=")) {
            return error(400, "MissingApiVersionParameter", "The api-version query parameter is required.");
        }
        if (throttled > 0) {
            throttled--;
            return new Answer(
                    429,
                    problem("OperationNotAllowed", "Too many requests were received."),
                    Map.of("Retry-After", "0"));
        }
        if (path.startsWith("/operations/")) {
            return poll(changes.get(Integer.parseInt(path.substring("/operations/".length()))));
        }
        return switch (exchange.getRequestMethod() + " " + path.replace(PATH, "set")) {
            case "GET set" -> ok(describe());
            case "GET set/virtualMachines" -> list(query);
            case "PATCH set" ->
                update(
                        Json.read(body, JsonNode.class),
                        exchange.getRequestHeaders().getFirst("If-Match"));
            case "POST set/delete" -> delete(Json.read(body, JsonNode.class));
            default -> error(404, "ResourceNotFound", "The resource " + path + " was not found.");
        };
    }

    private Map<String, Object> describe() {
        Map<String, Object> now = new HashMap<>(properties);
        now.put(
                "provisioningState",
                changes.stream().anyMatch(change -> change.outcome == null) ? "Updating" : "Succeeded");
        return Map.of(
                "id",
                PATH,
                "name",
                "gpus",
                "location",
                "westeurope",
                "etag",
                "\"" + version + "\"",
                "sku",
                Map.of(
                        "name",
                        "Standard_NC4as_T4_v3",
                        "tier",
                        "Standard",
                        "capacity",
                        staying().size()),
                "properties",
                now);
    }

    private List<Integer> staying() {
        return instances.keySet().stream()
                .filter(id -> !instances.get(id).provisioning.equals("Deleting"))
                .toList();
    }

    private Answer list(String query) {
        int from = query.contains("skiptoken=") ? Integer.parseInt(query.replaceAll(".*skiptoken=", "")) : 0;
        List<Integer> rest = List.copyOf(instances.tailMap(from).keySet());
        Map<String, Object> page = new HashMap<>();
        page.put(
                "value",
                rest.stream()
                        .limit(PAGE)
                        .map(id -> instance(id, query.contains("$expand=instanceView")))
                        .toList());
        if (rest.size() > PAGE) {
            page.put(
                    "nextLink",
                    endpoint() + PATH + "/virtualMachines?" + query.replaceAll("&.skiptoken=.*", "") + "&$skiptoken="
                            + rest.get(PAGE));
        }
        return ok(page);
    }

    private Map<String, Object> instance(int id, boolean withView) {
        Instance instance = instances.get(id);
        Map<String, Object> fields = new HashMap<>(
                Map.of("provisioningState", instance.provisioning, "osProfile", Map.of("computerName", host(id))));
        if (withView && instance.power != null) {
            fields.put(
                    "instanceView",
                    Map.of(
                            "statuses",
                            List.of(
                                    Map.of("code", "ProvisioningState/succeeded"),
                                    Map.of("code", "PowerState/" + instance.power))));
        }
        return Map.of("name", "gpus_" + id, "instanceId", "" + id, "location", "westeurope", "properties", fields);
    }

    private Answer update(JsonNode body, String ifMatch) {
        beforeUpdate.run();
        if (ifMatch != null && !ifMatch.equals("\"" + version + "\"")) {
            return error(412, "PreconditionFailed", "The entity tag does not match.");
        }
        int capacity = body.at("/sku/capacity").asInt();
        if (capacity > quota) {
            return error(
                    409,
                    "OperationNotAllowed",
                    "Operation could not be completed as it results in exceeding approved Total Regional Cores quota.");
        }
        staying().stream().skip(capacity).forEach(this::destroy);
        List<Integer> made = create(capacity - staying().size());
        boolean fails = soldOut;
        Map<String, String> headers = begin(() -> {
            List<Integer> left = made.stream().filter(staying()::contains).toList();
            if (fails) {
                left.forEach(id -> instances.get(id).provisioning = "Failed");
                return problem("AllocationFailed", "We do not have sufficient capacity for the requested VM size.");
            }
            left.forEach(this::start);
            return Map.of();
        });
        return new Answer(200, describe(), headers);
    }

    private Answer delete(JsonNode body) {
        List<Integer> ids =
                body.path("instanceIds").valueStream().map(JsonNode::asInt).toList();
        if (ids.isEmpty() || !instances.keySet().containsAll(ids)) {
            return error(400, "InvalidParameter", "The provided instanceId is not an active instance.");
        }
        version++;
        ids.forEach(id -> instances.get(id).provisioning = "Deleting");
        return new Answer(202, null, begin(() -> {
            ids.forEach(this::destroy);
            return Map.of();
        }));
    }

    private List<Integer> create(int count) {
        List<Integer> made = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            instances.put(nextId, new Instance());
            made.add(nextId++);
        }
        version++;
        return made;
    }

    private void start(int id) {
        instances.get(id).provisioning = "Succeeded";
        instances.get(id).power = "running";
        boot.accept(host(id));
    }

    private void destroy(int id) {
        instances.remove(id);
        halt.accept(host(id));
    }

    private Map<String, String> begin(Supplier<Map<String, Object>> end) {
        Change change = new Change();
        change.end = end;
        changes.add(change);
        return Map.of(
                "Azure-AsyncOperation",
                endpoint() + "/operations/" + (changes.size() - 1) + "?api-version=2025-04-01",
                "Retry-After",
                "10");
    }

    private static Answer poll(Change change) {
        if (++change.polls < 2) {
            return ok(Map.of("status", "InProgress"));
        }
        if (change.outcome == null) {
            change.outcome = new HashMap<>(change.end.get());
            change.outcome.put("status", change.outcome.isEmpty() ? "Succeeded" : "Failed");
        }
        return ok(change.outcome);
    }

    private static Answer ok(Object body) {
        return new Answer(200, body, Map.of());
    }

    private static Answer error(int status, String code, String message) {
        return new Answer(status, problem(code, message), Map.of());
    }

    private static Map<String, Object> problem(String code, String message) {
        return Map.of("error", Map.of("code", code, "message", message));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
