package dev.coppice.service.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Made-up taxi trips in the layout of New York's, priced by a meter like the city's. */
public final class SyntheticTrips {
    private static final int DEMO_ROWS = 200_000;
    private static final String HEADER = "pickup_datetime,dropoff_datetime,passenger_count,trip_distance,"
            + "pickup_longitude,pickup_latitude,rate_code,dropoff_longitude,dropoff_latitude,fare_amount";
    private static final LocalDateTime FIRST_DAY = LocalDateTime.of(2016, 1, 1, 0, 0);
    private static final double KM_PER_MILE = 1.609;

    private SyntheticTrips() {}

    public static String csv(int rows, long seed) {
        StringBuilder csv = new StringBuilder();
        lines(rows, seed).forEachRemaining(line -> csv.append(line).append('\n'));
        return csv.toString();
    }

    /** The demo's table as CSV, which is made as it is read. */
    static InputStream demo() {
        return new SequenceInputStream(Iterators.asEnumeration(Iterators.transform(
                lines(DEMO_ROWS, 1), line -> new ByteArrayInputStream((line + "\n").getBytes(UTF_8)))));
    }

    public static String demoCsv() {
        return csv(DEMO_ROWS, 1);
    }

    private static Iterator<String> lines(int rows, long seed) {
        Random random = new Random(seed);
        return Iterators.concat(
                Iterators.singletonIterator(HEADER),
                Stream.generate(() -> trip(random)).limit(rows).iterator());
    }

    private static String trip(Random random) {
        LocalDateTime pickup = FIRST_DAY.plusSeconds(random.nextInt(365 * 86_400));
        double longitude = -73.98 + 0.02 * random.nextGaussian();
        double latitude = 40.75 + 0.025 * random.nextGaussian();
        boolean airport = random.nextDouble() < 0.02;
        double toLongitude = airport ? -73.78 : longitude + 0.02 * random.nextGaussian();
        double toLatitude = airport ? 40.64 : latitude + 0.025 * random.nextGaussian();
        double miles =
                0.1 + 1.3 * Math.hypot(84 * (toLongitude - longitude), 111 * (toLatitude - latitude)) / KM_PER_MILE;
        double minutes = 1 + miles * (2.5 + 4 * random.nextDouble());
        double meter = 2.5 + 2 * miles + 0.3 * minutes + 0.4 * random.nextGaussian();
        // Real files have trips with no position, which the job's filters remove.
        boolean lost = random.nextDouble() < 0.015;
        return Stream.of(
                        pickup.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME),
                        pickup.plusSeconds((long) (60 * minutes)).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME),
                        1 + (int) (6 * Math.pow(random.nextDouble(), 4)),
                        round(miles, 100),
                        lost ? 0.0 : round(longitude, 1e5),
                        lost ? 0.0 : round(latitude, 1e5),
                        airport ? 2 : 1,
                        round(toLongitude, 1e5),
                        round(toLatitude, 1e5),
                        airport ? 52.0 : round(Math.max(2.5, meter), 2))
                .map(Object::toString)
                .collect(Collectors.joining(","));
    }

    private static double round(double value, double steps) {
        return Math.round(value * steps) / steps;
    }
}
