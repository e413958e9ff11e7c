/** Folders of images. */
@NullMarked
package dev.lockstep.runtime.internal.data.image;

import org.jspecify.annotations.NullMarked;
