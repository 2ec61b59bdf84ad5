package dev.coppice.service.machines;

/** When to ask for more machines, and for how many at once. Times are in seconds. */
final class Growth {
    private static final int MAX_DOUBLINGS = 4;

    private final double firstPause;
    private int fruitless;
    private int step = Integer.MAX_VALUE;
    private double notBefore = Double.NEGATIVE_INFINITY;

    Growth(double firstPause) {
        this.firstPause = firstPause;
    }

    /** How many of the missing machines to ask for now. The pause doubles with each request, until a machine joins. */
    int next(int missing, double now) {
        if (missing <= 0 || now < notBefore) {
            return 0;
        }
        notBefore = now + firstPause * (1 << Math.min(fruitless++, MAX_DOUBLINGS));
        return Math.min(missing, step);
    }

    /** A request past a quota is refused whole, although a smaller one might be granted. */
    void refused(int count) {
        step = Math.max(1, count / 2);
    }

    void reset() {
        fruitless = 0;
        step = Integer.MAX_VALUE;
        notBefore = Double.NEGATIVE_INFINITY;
    }
}
