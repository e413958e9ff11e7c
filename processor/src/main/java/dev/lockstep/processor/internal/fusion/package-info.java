/** Orders a program's nodes, and fuses what lies between library calls into kernels. */
@NullMarked
package dev.lockstep.processor.internal.fusion;

import org.jspecify.annotations.NullMarked;
