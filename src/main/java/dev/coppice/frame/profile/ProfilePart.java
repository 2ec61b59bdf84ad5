package dev.coppice.frame.profile;

import dev.coppice.spec.BadRows;
import java.util.List;

/** One worker's findings, as they travel to the driver. */
public record ProfilePart(long read, long kept, BadRows badRows, List<Summary.State> columns) {}
