package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Cloud;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Percent;
import dev.coppice.lib.storage.Secret;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;

/** As much of Cloud Storage's JSON API as objects need: get, ranged download, list, both uploads, and delete. */
public final class GcsServer extends CloudServer {
    private static final Pattern PATH = Pattern.compile("(/download|/upload)?/storage/v1/b/([^/]+)/o(?:/(.+))?");
    private static final GoogleKey KEY = new GoogleKey();

    private record Item(byte[] bytes, long generation, boolean gzipEncoded) {}

    private record Session(String name, ByteArrayOutputStream bytes) {}

    private final Map<String, NavigableMap<String, Item>> buckets = new ConcurrentHashMap<>();
    private final Map<String, Session> sessions = new ConcurrentHashMap<>();
    private final AtomicLong numbers = new AtomicLong(1000);

    public GcsServer() throws IOException {
        super(plain());
    }

    @Override
    public String newBucket() {
        return create("private-");
    }

    @Override
    public String newPublicBucket() {
        return create("public-");
    }

    private String create(String kind) {
        String name = kind + numbers.incrementAndGet();
        buckets.put(name, new ConcurrentSkipListMap<>());
        return "gs://" + name;
    }

    public String endpoint() {
        return "http://" + address();
    }

    public String keyFile() {
        return KEY.json(endpoint());
    }

    @Override
    public Connection connection(String name) {
        return connection(name, new Credential.ServiceAccount(new Secret(keyFile())));
    }

    public Connection connection(String name, Credential credential) {
        return new Connection(name, Cloud.GCS, credential, null, endpoint(), 3);
    }

    /** Stores any key, even one that Coppice would not write. */
    public void put(String bucketUri, String key, byte[] bytes) {
        buckets.get(bucketUri.substring("gs://".length())).put(key, new Item(bytes, numbers.incrementAndGet(), false));
    }

    /** As {@code gsutil cp -Z} does: the object is unzipped for a client that does not accept gzip. */
    public void putGzipEncoded(String bucketUri, String key, byte[] zipped) {
        buckets.get(bucketUri.substring("gs://".length())).put(key, new Item(zipped, numbers.incrementAndGet(), true));
    }

    @Override
    void handle(HttpExchange exchange) throws IOException {
        if (exchange.getRequestURI().getPath().equals("/token")) {
            issueToken(exchange);
            return;
        }
        Matcher path = PATH.matcher(exchange.getRequestURI().getRawPath());
        if (!path.matches() || !buckets.containsKey(path.group(2))) {
            fail(exchange, 404, "notFound");
            return;
        }
        Map<String, String> query = query(exchange);
        String method = exchange.getRequestMethod();
        String bucket = path.group(2);
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        boolean open = query.containsKey("upload_id") || (method.equals("GET") && bucket.startsWith("public-"));
        if (authorization == null ? !open : !KEY.signed(authorization)) {
            fail(exchange, 401, authorization == null ? "required" : "authError");
        } else if ("/upload".equals(path.group(1))) {
            upload(exchange, bucket, query);
        } else if (path.group(3) == null) {
            list(exchange, bucket, query);
        } else {
            object(exchange, bucket, Percent.decode(path.group(3)), query);
        }
    }

    /** The token is the signed assertion itself, so that it can be checked without being remembered. */
    private static void issueToken(HttpExchange exchange) throws IOException {
        String assertion =
                new String(exchange.getRequestBody().readAllBytes(), UTF_8).replaceFirst(".*assertion=([^&]*).*", "$1");
        if (KEY.signed("Bearer " + assertion)) {
            json(exchange, 200, Map.of("access_token", assertion, "expires_in", 3600));
        } else {
            json(exchange, 400, Map.of("error", "invalid_grant"));
        }
    }

    private void object(HttpExchange exchange, String bucket, String name, Map<String, String> query)
            throws IOException {
        Item item = buckets.get(bucket).get(name);
        if (item == null) {
            fail(exchange, 404, "notFound");
        } else if (query.containsKey("ifGenerationMatch")
                && Long.parseLong(query.get("ifGenerationMatch")) != item.generation()) {
            fail(exchange, 412, "conditionNotMet");
        } else if (exchange.getRequestMethod().equals("DELETE")) {
            buckets.get(bucket).remove(name);
            answer(exchange, 204, new byte[0]);
        } else if ("media".equals(query.get("alt"))) {
            download(exchange, item);
        } else {
            json(exchange, 200, describe(bucket, name, item));
        }
    }

    private static void download(HttpExchange exchange, Item item) throws IOException {
        exchange.getResponseHeaders().set("x-goog-generation", Long.toString(item.generation()));
        if (item.gzipEncoded()) {
            if (!String.valueOf(exchange.getRequestHeaders().getFirst("Accept-Encoding"))
                    .contains("gzip")) {
                answer(exchange, 200, new GZIPInputStream(new ByteArrayInputStream(item.bytes())).readAllBytes());
                return;
            }
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
        }
        Faults.Request range = Faults.describe(exchange);
        int end = (int) Math.min(item.bytes().length, range.offset() + range.bytes());
        exchange.getResponseHeaders()
                .set("Content-Range", "bytes %d-%d/%d".formatted(range.offset(), end - 1, item.bytes().length));
        answer(exchange, 206, Arrays.copyOfRange(item.bytes(), (int) range.offset(), end));
    }

    private void list(HttpExchange exchange, String bucket, Map<String, String> query) throws IOException {
        String prefix = query.getOrDefault("prefix", "");
        Map<Boolean, List<Object>> found = Map.of(true, new ArrayList<>(), false, new ArrayList<>());
        Map<String, Object> page = new HashMap<>(Map.of("prefixes", found.get(true), "items", found.get(false)));
        for (var each : buckets.get(bucket)
                .subMap(query.getOrDefault("pageToken", prefix), prefix + Character.MAX_VALUE)
                .entrySet()) {
            String name = each.getKey();
            int slash = query.containsKey("delimiter") ? name.indexOf('/', prefix.length()) : -1;
            Object entry = slash >= 0 ? name.substring(0, slash + 1) : describe(bucket, name, each.getValue());
            if (!found.get(slash >= 0).contains(entry)) {
                if (found.get(true).size() + found.get(false).size() == PAGE) {
                    page.put("nextPageToken", name);
                    break;
                }
                found.get(slash >= 0).add(entry);
            }
        }
        json(exchange, 200, page);
    }

    private void upload(HttpExchange exchange, String bucket, Map<String, String> query) throws IOException {
        boolean zipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
        byte[] body =
                (zipped ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody()).readAllBytes();
        if (query.containsKey("upload_id")) {
            resume(exchange, bucket, sessions.get(query.get("upload_id")), body);
        } else if (query.get("uploadType").equals("resumable")) {
            String id = Long.toString(numbers.incrementAndGet());
            sessions.put(id, new Session(name(body), new ByteArrayOutputStream()));
            exchange.getResponseHeaders().set("Location", endpoint() + exchange.getRequestURI() + "&upload_id=" + id);
            answer(exchange, 200, new byte[0]);
        } else {
            String boundary = exchange.getRequestHeaders()
                    .getFirst("Content-Type")
                    .replaceFirst(".*boundary=\"?([^\"]+)\"?", "$1");
            List<byte[]> parts = Stream.of(new String(body, ISO_8859_1).split(Pattern.quote("--" + boundary), -1))
                    .filter(part -> part.contains("\r\n\r\n"))
                    .map(part -> part.substring(part.indexOf("\r\n\r\n") + 4, part.length() - 2)
                            .getBytes(ISO_8859_1))
                    .toList();
            commit(exchange, bucket, name(parts.getFirst()), parts.getLast());
        }
    }

    private void resume(HttpExchange exchange, String bucket, Session session, byte[] chunk) throws IOException {
        Matcher range = Pattern.compile("bytes (?:\\*|(\\d+)-\\d+)/(.+)")
                .matcher(exchange.getRequestHeaders().getFirst("Content-Range"));
        if (!range.matches()
                || (range.group(1) != null
                        && Long.parseLong(range.group(1)) != session.bytes().size())) {
            fail(exchange, 400, "invalid");
            return;
        }
        session.bytes().write(chunk);
        if (!range.group(2).equals("*")) {
            commit(exchange, bucket, session.name(), session.bytes().toByteArray());
            return;
        }
        if (session.bytes().size() > 0) {
            exchange.getResponseHeaders()
                    .set("Range", "bytes=0-" + (session.bytes().size() - 1));
        }
        answer(exchange, 308, new byte[0]);
    }

    private void commit(HttpExchange exchange, String bucket, String name, byte[] bytes) throws IOException {
        put("gs://" + bucket, name, bytes);
        json(exchange, 200, describe(bucket, name, buckets.get(bucket).get(name)));
    }

    private static String name(byte[] metadata) {
        return Json.read(new String(metadata, UTF_8), JsonNode.class)
                .path("name")
                .asText();
    }

    private static Map<String, String> describe(String bucket, String name, Item item) {
        CRC32C checksum = new CRC32C();
        checksum.update(item.bytes());
        return Map.of(
                "kind",
                "storage#object",
                "bucket",
                bucket,
                "name",
                name,
                "size",
                Integer.toString(item.bytes().length),
                "generation",
                Long.toString(item.generation()),
                "crc32c",
                Base64.getEncoder()
                        .encodeToString(ByteBuffer.allocate(4)
                                .putInt((int) checksum.getValue())
                                .array()));
    }

    private static void fail(HttpExchange exchange, int status, String reason) throws IOException {
        json(
                exchange,
                status,
                Map.of(
                        "error",
                        Map.of("code", status, "message", reason, "errors", List.of(Map.of("reason", reason)))));
    }

    private static void json(HttpExchange exchange, int status, Object body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
        answer(exchange, status, Json.write(body).getBytes(UTF_8));
    }
}
