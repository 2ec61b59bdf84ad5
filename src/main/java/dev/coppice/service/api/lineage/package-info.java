/** The routes of lineage, the change log and retention. */
@NullMarked
package dev.coppice.service.api.lineage;

import org.jspecify.annotations.NullMarked;
