/** The rules that promote a canary or roll it back, and the sequential tests that they rest on. */
@NullMarked
package dev.coppice.service.canary;

import org.jspecify.annotations.NullMarked;
