/** Sends the events that the catalog has recorded to the targets that the configuration names. */
@NullMarked
package dev.coppice.service.webhooks;

import org.jspecify.annotations.NullMarked;
