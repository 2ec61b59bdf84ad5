package dev.coppice.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table as lines of CSV in a random order, with its label last. A label of text is a class, and a number a quantity. */
record QualityTable(String name, String header, List<String> lines) {
    /**
     * How a table is generated.
     *
     * @param categories of every third feature, or 0 for a table of numbers
     * @param classes 1 for a regression
     * @param noise beside a signal of variance about 1
     * @param rarity how far the second of two classes is held back
     */
    record Shape(String name, int rows, int features, int categories, int classes, double noise, double rarity) {}

    static final List<Shape> SHAPES = List.of(
            new Shape("small regression", 500, 8, 0, 1, 0.5, 0),
            new Shape("small, two classes", 800, 20, 4, 2, 0.5, 0),
            new Shape("small, five classes", 1500, 12, 0, 5, 0.4, 0),
            new Shape("wide and noisy", 2000, 150, 0, 1, 1.5, 0),
            new Shape("clean regression", 5000, 6, 0, 1, 0.1, 0),
            new Shape("many categories", 8000, 12, 300, 1, 0.7, 0),
            new Shape("ten classes", 10_000, 16, 6, 10, 0.5, 0),
            new Shape("rare positives", 20_000, 20, 8, 2, 0.6, 4),
            new Shape("many categories, two classes", 40_000, 9, 2000, 2, 0.8, 1),
            new Shape("medium, three classes", 80_000, 10, 5, 3, 0.7, 0),
            new Shape("large regression", 250_000, 12, 20, 1, 1, 0),
            new Shape("large, rare positives", 1_000_000, 15, 30, 2, 0.8, 4));

    /** One part of a signal: a wave, a product, a step, or the effect of a category. */
    private record Term(int kind, int a, int b, double weight, long salt) {
        double of(double[] row, Shape shape) {
            double first = number(row, a, shape);
            return weight
                    * switch (kind) {
                        case 0 -> Math.sin(first * (1 + salt % 3 / 2.0));
                        case 1 -> Math.tanh(first * number(row, b, shape));
                        case 2 -> first > 0.5 ? Math.tanh(number(row, b, shape)) + 0.5 : 0;
                        default -> first / 2;
                    };
        }

        private double number(double[] row, int feature, Shape shape) {
            return isCategory(feature, shape)
                    ? new SplittableRandom(salt + (long) row[feature]).nextGaussian()
                    : row[feature];
        }
    }

    private static boolean isCategory(int feature, Shape shape) {
        return shape.categories() > 0 && feature % 3 == 1;
    }

    static QualityTable of(Shape shape) {
        SplittableRandom random = new SplittableRandom(shape.rows());
        List<List<Term>> signals = IntStream.range(0, shape.classes())
                .mapToObj(_ -> signal(shape, random))
                .toList();
        List<String> lines = IntStream.range(0, shape.rows())
                .mapToObj(_ -> line(shape, signals, random))
                .toList();
        return new QualityTable(
                shape.name(),
                IntStream.range(0, shape.features())
                                .mapToObj(i -> "f" + i + ",")
                                .collect(Collectors.joining()) + "y",
                lines);
    }

    /** A few features take most of the terms. */
    private static List<Term> signal(Shape shape, SplittableRandom random) {
        int count = 12;
        IntSupplier feature = () -> (int) (Math.pow(random.nextDouble(), 3) * shape.features());
        return IntStream.range(0, count)
                .mapToObj(i -> new Term(
                        i % 4,
                        feature.getAsInt(),
                        feature.getAsInt(),
                        1.8 * random.nextGaussian() / Math.sqrt(count),
                        random.nextLong(1L << 40)))
                .toList();
    }

    private static String line(Shape shape, List<List<Term>> signals, SplittableRandom random) {
        double[] row = new double[shape.features()];
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < row.length; i++) {
            row[i] = isCategory(i, shape)
                    ? (int) (Math.pow(random.nextDouble(), 3) * shape.categories())
                    : random.nextGaussian();
            if (random.nextInt(50) > 0) {
                line.append(isCategory(i, shape) ? "k" + (int) row[i] : Float.toString((float) row[i]));
            }
            line.append(',');
        }
        double[] scores = signals.stream()
                .mapToDouble(terms ->
                        terms.stream().mapToDouble(term -> term.of(row, shape)).sum()
                                + shape.noise() * random.nextGaussian())
                .toArray();
        if (scores.length == 1) {
            return line.append((float) scores[0]).toString();
        }
        scores[1] -= shape.rarity();
        return line.append('c')
                .append(IntStream.range(0, scores.length)
                        .boxed()
                        .max(Comparator.comparingDouble(i -> scores[i]))
                        .orElseThrow())
                .toString();
    }

    /** The file must have a header, and a row on each line. */
    static QualityTable read(Path file) {
        try {
            List<String> lines = new ArrayList<>(Files.readAllLines(file));
            String header = lines.removeFirst();
            Collections.shuffle(lines, new SplittableRandom(0));
            return new QualityTable(file.getFileName().toString(), header, lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String label(String line) {
        return line.substring(line.lastIndexOf(',') + 1);
    }
}
