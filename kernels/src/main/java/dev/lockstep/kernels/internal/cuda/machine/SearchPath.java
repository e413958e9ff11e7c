package dev.lockstep.kernels.internal.cuda.machine;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The folders in which libraries are sought: the user's, conda's, pip's and the system's. */
record SearchPath(List<Path> folders) {
  static final String VARIABLE = File.separatorChar == '\\' ? "PATH" : "LD_LIBRARY_PATH";

  private static final List<String> TOOLKITS = List.of("/usr/local/cuda", "/opt/cuda");
  private static final List<String> SYSTEM =
      List.of(
          "/usr/lib/x86_64-linux-gnu",
          "/usr/lib/aarch64-linux-gnu",
          "/usr/lib64",
          "/usr/lib",
          "/usr/local/lib",
          "/usr/lib/wsl/lib",
          "/usr/local/nvidia/lib64",
          "/run/opengl-driver/lib");

  static SearchPath of(Map<String, String> environment) {
    Set<Path> folders = new LinkedHashSet<>(paths(environment, VARIABLE));
    for (Path prefix : paths(environment, "VIRTUAL_ENV", "CONDA_PREFIX")) {
      folders.addAll(List.of(prefix.resolve("lib"), prefix.resolve("Library/bin")));
      folders.addAll(pip(prefix));
    }
    List<Path> toolkits = new ArrayList<>(paths(environment, "CUDA_HOME", "CUDA_PATH"));
    TOOLKITS.forEach(toolkit -> toolkits.add(Path.of(toolkit)));
    toolkits.addAll(children(Path.of("/usr/local"), "cuda-13*"));
    for (Path toolkit : toolkits) {
      Stream.of("lib64", "lib", "bin/x64").map(toolkit::resolve).forEach(folders::add);
    }
    // Before the system's, so that a pip install mends a system library that is too old.
    paths(environment, "HOME").forEach(home -> folders.addAll(pip(home.resolve(".local"))));
    for (Path programs : paths(environment, "PATH")) {
      folders.addAll(pip(programs.resolve("..").normalize()));
    }
    SYSTEM.forEach(folder -> folders.add(Path.of(folder)));
    return new SearchPath(folders.stream().filter(Files::isDirectory).toList());
  }

  Optional<Path> find(String file) {
    return folders.stream().map(folder -> folder.resolve(file)).filter(Files::exists).findFirst();
  }

  /** The folders of pip's {@code nvidia} packages under a Python's prefix. */
  private static List<Path> pip(Path prefix) {
    return children(prefix.resolve("lib"), "python3*").stream()
        .flatMap(python -> children(python, "{site,dist}-packages").stream())
        .flatMap(packages -> children(packages.resolve("nvidia"), "*").stream())
        .map(component -> component.resolve("lib"))
        .toList();
  }

  /** None, if the folder cannot be listed. */
  static List<Path> children(Path folder, String glob) {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      entries.forEach(children::add);
    } catch (IOException | DirectoryIteratorException e) {
      return List.of();
    }
    Collections.sort(children);
    return children;
  }

  private static List<Path> paths(Map<String, String> environment, String... variables) {
    return Stream.of(variables)
        .flatMap(name -> Stream.of(environment.getOrDefault(name, "").split(File.pathSeparator)))
        .filter(entry -> !entry.isEmpty())
        .flatMap(SearchPath::parse)
        .toList();
  }

  private static Stream<Path> parse(String entry) {
    try {
      return Stream.of(Path.of(entry).toAbsolutePath());
    } catch (InvalidPathException e) {
      return Stream.empty();
    }
  }
}
