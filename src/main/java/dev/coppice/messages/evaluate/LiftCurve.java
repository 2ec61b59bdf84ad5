package dev.coppice.messages.evaluate;

import java.util.List;

/** What is gained by taking the rows in which one class is likeliest. This is a stored format. */
public record LiftCurve(String label, List<LiftPoint> points) {
    /**
     * The rows with the highest probabilities.
     *
     * @param top their share of all the rows
     * @param lift their {@code precision}, over the class's share of all the rows
     */
    public record LiftPoint(double top, double precision, double recall, double lift) {}
}
