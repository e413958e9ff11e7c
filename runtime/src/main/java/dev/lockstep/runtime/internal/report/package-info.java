/** What a run leaves for people to look at: {@code report.html} and TensorBoard's events. */
@NullMarked
package dev.lockstep.runtime.internal.report;

import org.jspecify.annotations.NullMarked;
