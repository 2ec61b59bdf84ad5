package dev.coppice.lib.pipeline.evaluator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DivisorTest {
    @Test
    void quotientsAreThoseOfDivisionAtEachMultipleAndBesideIt() {
        SplittableRandom random = new SplittableRandom(1);
        long[] divisors = LongStream.range(0, 63)
                .flatMap(bits ->
                        LongStream.of(1L << bits, (1L << bits) + 1, (2L << bits) - 1, 1 + random.nextLong(1L << bits)))
                .toArray();
        for (long by : divisors) {
            Divisor divisor = Divisor.of(by);
            LongStream.concat(
                            LongStream.of(0, Long.MIN_VALUE, Long.MAX_VALUE),
                            random.longs(20).map(any -> any >> (any & 63)))
                    .flatMap(value -> LongStream.of(value, value / by * by - 1, value / by * by, value / by * by + 1))
                    .forEach(value -> assertThat(divisor.quotient(value))
                            .as("%d / %d", value, by)
                            .isEqualTo(value / by));
        }
    }
}
