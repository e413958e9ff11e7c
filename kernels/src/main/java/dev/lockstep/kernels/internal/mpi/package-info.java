/** Joins the processes that {@code mpirun} or {@code srun} started. */
@NullMarked
package dev.lockstep.kernels.internal.mpi;

import org.jspecify.annotations.NullMarked;
