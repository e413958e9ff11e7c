/** The terms that readers, the binder and the trainer share: fields, schemas and examples. */
@NullMarked
package dev.lockstep.runtime.internal.data;

import org.jspecify.annotations.NullMarked;
