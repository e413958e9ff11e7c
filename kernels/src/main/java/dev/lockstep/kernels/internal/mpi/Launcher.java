package dev.lockstep.kernels.internal.mpi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The program that started this process as one of several, as its variables tell.
 *
 * @param libraries the MPI libraries that may suit it, the likeliest first
 */
public record Launcher(String name, int rank, int size, List<String> libraries) {
  /** Names the library to use in place of those that would be tried. */
  static final String LIBRARY = "LOCKSTEP_MPI";

  private static final List<String> OPEN_MPI = List.of("libmpi.so.40", "libmpi.40.dylib");
  private static final List<String> MPICH =
      List.of("libmpich.so.12", "libmpi.so.12", "libmpi.12.dylib");

  /** Empty for a process that is alone. Slurm's variables come last: mpirun inherits them. */
  public static Optional<Launcher> of(Map<String, String> variables) {
    return read(
            variables,
            "Open MPI's mpirun",
            "OMPI_COMM_WORLD_RANK",
            "OMPI_COMM_WORLD_SIZE",
            OPEN_MPI)
        .or(() -> read(variables, "a PMI launcher", "PMI_RANK", "PMI_SIZE", both(MPICH, OPEN_MPI)))
        .or(
            () ->
                read(
                    variables,
                    "srun",
                    "SLURM_PROCID",
                    "SLURM_STEP_NUM_TASKS",
                    both(OPEN_MPI, MPICH)))
        .filter(launcher -> launcher.size > 1);
  }

  private static Optional<Launcher> read(
      Map<String, String> variables,
      String name,
      String rank,
      String size,
      List<String> libraries) {
    int ownRank = number(variables, rank);
    int ranks = number(variables, size);
    String chosen = variables.getOrDefault(LIBRARY, "");
    return ownRank < 0 || ranks < 0
        ? Optional.empty()
        : Optional.of(
            new Launcher(name, ownRank, ranks, chosen.isEmpty() ? libraries : List.of(chosen)));
  }

  private static List<String> both(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static int number(Map<String, String> variables, String name) {
    String text = variables.getOrDefault(name, "");
    return text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
  }
}
