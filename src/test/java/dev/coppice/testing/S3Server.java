package dev.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.coppice.lib.storage.Cloud;
import dev.coppice.lib.storage.Connection;
import dev.coppice.lib.storage.Credential;
import dev.coppice.lib.storage.Percent;
import dev.coppice.lib.storage.Secret;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;

/** As much of S3's API as objects need, in path style. It checks a request's key, token and region, but no signature. */
public final class S3Server extends CloudServer {
    public static final String KEY = "TESTKEY";
    public static final String SECRET = "only/for+this/test";
    public static final String TOKEN = "only-for-this-session";
    public static final String REGION = "eu-west-1";

    private static final String MARK = "x-amz-meta-coppice-upload";

    private record Item(byte[] bytes, String tag, String mark) {}

    private record Upload(String mark, Map<String, byte[]> partsByTag) {}

    /** The names of request headers that it passes over, as a lesser store might. */
    public final Set<String> ignored = ConcurrentHashMap.newKeySet();

    private final Map<String, NavigableMap<String, Item>> buckets = new ConcurrentHashMap<>();
    private final Map<String, Upload> uploads = new ConcurrentHashMap<>();

    public S3Server() throws IOException {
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
        String name = kind + UUID.randomUUID();
        buckets.put(name, new ConcurrentSkipListMap<>());
        return "s3://" + name;
    }

    public String endpoint() {
        return "http://" + address();
    }

    @Override
    public Connection connection(String name) {
        return connection(name, new Credential.AccessKey(KEY, new Secret(SECRET), new Secret(TOKEN)), REGION);
    }

    public Connection connection(String name, Credential credential, String region) {
        return new Connection(name, Cloud.S3, credential, null, endpoint(), 3, region, null);
    }

    /** Stores any key, even one that Coppice would not write. */
    public void put(String bucketUri, String key, byte[] bytes) {
        buckets.get(bucketUri.substring("s3://".length())).put(key, new Item(bytes, tag(bytes), ""));
    }

    /** The ids of the multipart uploads that are neither complete nor aborted. Removing one ends it. */
    public Set<String> openUploads() {
        return uploads.keySet();
    }

    @Override
    void handle(HttpExchange exchange) throws IOException {
        String[] path = exchange.getRequestURI().getRawPath().substring(1).split("/", 2);
        byte[] body = exchange.getRequestBody().readAllBytes();
        Headers headers = exchange.getRequestHeaders();
        String authorization = headers.getFirst("Authorization");
        String method = exchange.getRequestMethod();
        boolean open = path[0].startsWith("public-") && Set.of("GET", "HEAD").contains(method);
        if (!buckets.containsKey(path[0])) {
            fail(exchange, 404, "NoSuchBucket");
        } else if (authorization == null ? !open : !authorization.contains("Credential=" + KEY + "/")) {
            fail(exchange, 403, authorization == null ? "AccessDenied" : "InvalidAccessKeyId");
        } else if (authorization != null && !TOKEN.equals(headers.getFirst("x-amz-security-token"))) {
            fail(exchange, 400, "ExpiredToken");
        } else if (authorization != null && !authorization.contains("/" + REGION + "/s3/")) {
            exchange.getResponseHeaders().set("x-amz-bucket-region", REGION);
            fail(exchange, 301, "PermanentRedirect");
        } else if (method.equals("PUT")
                && !Base64.getEncoder().encodeToString(md5(body)).equals(headers.getFirst("Content-MD5"))) {
            fail(exchange, 400, "BadDigest");
        } else if (path.length == 1 || path[1].isEmpty()) {
            list(exchange, buckets.get(path[0]));
        } else if (query(exchange).containsKey("uploads") || query(exchange).containsKey("uploadId")) {
            multipart(exchange, buckets.get(path[0]), Percent.decode(path[1]), body);
        } else {
            object(exchange, buckets.get(path[0]), Percent.decode(path[1]), body);
        }
    }

    private static void list(HttpExchange exchange, NavigableMap<String, Item> items) throws IOException {
        Map<String, String> query = query(exchange);
        String prefix = query.getOrDefault("prefix", "");
        List<String> names = items.keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> {
                    int slash = query.containsKey("delimiter") ? key.indexOf('/', prefix.length()) : -1;
                    return slash < 0 ? key : key.substring(0, slash + 1);
                })
                .distinct()
                .toList();
        int from = Integer.parseInt(query.getOrDefault("continuation-token", "0"));
        int to = Math.min(names.size(), from + PAGE);
        StringBuilder xml = new StringBuilder("<EncodingType>url</EncodingType>");
        for (String name : names.subList(from, to)) {
            String encoded = URLEncoder.encode(name, UTF_8);
            xml.append(
                    query.containsKey("delimiter") && name.indexOf('/', prefix.length()) >= 0
                            ? "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>".formatted(encoded)
                            : "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag></Contents>"
                                    .formatted(
                                            encoded,
                                            items.get(name).bytes().length,
                                            items.get(name).tag()));
        }
        xml.append("<IsTruncated>%s</IsTruncated>".formatted(to < names.size()));
        xml.append(to < names.size() ? "<NextContinuationToken>" + to + "</NextContinuationToken>" : "");
        xml(exchange, 200, "ListBucketResult", xml.toString());
    }

    private void object(HttpExchange exchange, Map<String, Item> items, String key, byte[] body) throws IOException {
        String method = exchange.getRequestMethod();
        if (method.equals("PUT")) {
            items.put(key, new Item(body, tag(body), ""));
        }
        Item item = method.equals("DELETE") ? items.remove(key) : items.get(key);
        if (item == null && !method.equals("DELETE")) {
            fail(exchange, 404, "NoSuchKey");
            return;
        }
        Headers answer = exchange.getResponseHeaders();
        if (item != null) {
            answer.set("ETag", item.tag());
            answer.set(MARK, item.mark());
        }
        String wanted = exchange.getRequestHeaders().getFirst("If-Match");
        Faults.Request range = Faults.describe(exchange);
        if (method.equals("HEAD")) {
            answer.set("Content-Length", Integer.toString(item.bytes().length));
        }
        if (!method.equals("GET")) {
            answer(exchange, method.equals("DELETE") ? 204 : 200, new byte[0]);
        } else if (wanted != null && !ignored.contains("If-Match") && !wanted.equals(item.tag())) {
            fail(exchange, 412, "PreconditionFailed");
        } else if (range.bytes() == 0 || ignored.contains("Range")) {
            answer(exchange, 200, item.bytes());
        } else {
            int end = (int) Math.min(item.bytes().length, range.offset() + range.bytes());
            answer.set("Content-Range", "bytes %d-%d/%d".formatted(range.offset(), end - 1, item.bytes().length));
            answer(exchange, 206, Arrays.copyOfRange(item.bytes(), (int) range.offset(), end));
        }
    }

    private void multipart(HttpExchange exchange, Map<String, Item> items, String key, byte[] body) throws IOException {
        String id = query(exchange).get("uploadId");
        if (id == null) {
            id = UUID.randomUUID().toString();
            uploads.put(id, new Upload(exchange.getRequestHeaders().getFirst(MARK), new ConcurrentHashMap<>()));
            xml(exchange, 200, "InitiateMultipartUploadResult", "<UploadId>" + id + "</UploadId>");
            return;
        }
        Upload upload = exchange.getRequestMethod().equals("PUT") ? uploads.get(id) : uploads.remove(id);
        if (upload == null) {
            fail(exchange, 404, "NoSuchUpload");
        } else if (exchange.getRequestMethod().equals("PUT")) {
            String tag = tag(body);
            upload.partsByTag().put(tag.replace("\"", ""), body);
            exchange.getResponseHeaders().set("ETag", tag);
            answer(exchange, 200, new byte[0]);
        } else if (exchange.getRequestMethod().equals("POST")) {
            byte[][] parts = Pattern.compile("\\p{XDigit}{32}")
                    .matcher(new String(body, UTF_8))
                    .results()
                    .map(tag -> upload.partsByTag().get(tag.group()))
                    .toArray(byte[][]::new);
            Item item = new Item(Bytes.concat(parts), "\"" + id + "-" + parts.length + "\"", upload.mark());
            items.put(key, item);
            xml(exchange, 200, "CompleteMultipartUploadResult", "<ETag>" + item.tag() + "</ETag>");
        } else {
            answer(exchange, 204, new byte[0]);
        }
    }

    @SuppressWarnings("deprecation") // S3 itself uses MD5.
    private static byte[] md5(byte[] bytes) {
        return Hashing.md5().hashBytes(bytes).asBytes();
    }

    private static String tag(byte[] bytes) {
        return '"' + HexFormat.of().formatHex(md5(bytes)) + '"';
    }

    private static void fail(HttpExchange exchange, int status, String code) throws IOException {
        if (exchange.getRequestMethod().equals("HEAD")) {
            answer(exchange, status, new byte[0]);
        } else {
            xml(exchange, status, "Error", "<Code>" + code + "</Code>");
        }
    }

    private static void xml(HttpExchange exchange, int status, String root, String content) throws IOException {
        answer(
                exchange,
                status,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?><%s>%s</%s>"
                        .formatted(root, content, root)
                        .getBytes(UTF_8));
    }
}
