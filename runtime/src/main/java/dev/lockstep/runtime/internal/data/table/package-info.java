/** CSV and its relatives. */
@NullMarked
package dev.lockstep.runtime.internal.data.table;

import org.jspecify.annotations.NullMarked;
