/** Removes the versions, jobs and changes that a rule finds old, and never one that is in use. */
@NullMarked
package dev.coppice.service.retention;

import org.jspecify.annotations.NullMarked;
