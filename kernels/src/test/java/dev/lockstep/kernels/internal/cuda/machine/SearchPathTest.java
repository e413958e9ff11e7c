package dev.lockstep.kernels.internal.cuda.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchPathTest {
  private static final String FILE = "libexample.so.1";

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "CONDA_PREFIX, ., lib",
    "CONDA_PREFIX, ., lib/python3.13/site-packages/nvidia/cu13/lib",
    "VIRTUAL_ENV, ., lib/python3.11/site-packages/nvidia/cudnn/lib",
    "HOME, ., .local/lib/python3.12/site-packages/nvidia/nccl/lib",
    "PATH, bin, lib/python3.12/dist-packages/nvidia/cu13/lib",
    "CUDA_HOME, ., lib64"
  })
  void itFindsEachKindOfInstallation(String variable, String value, String folder)
      throws IOException {
    Path library = library(folder);

    SearchPath search = SearchPath.of(Map.of(variable, root.resolve(value).normalize().toString()));

    assertThat(search.find(FILE)).contains(library);
  }

  @Test
  void theLoadersOwnVariableComesFirst() throws IOException {
    library("lib");
    Path chosen = library("mine");

    SearchPath search =
        SearchPath.of(
            Map.of(
                "CONDA_PREFIX",
                root.toString(),
                SearchPath.VARIABLE,
                File.pathSeparator + chosen.getParent()));

    assertThat(search.find(FILE)).contains(chosen);
  }

  @Test
  void pipComesBeforeTheSystem() throws IOException {
    Path pip = library(".local/lib/python3.12/site-packages/nvidia/cudnn/lib").getParent();

    SearchPath search = SearchPath.of(Map.of("HOME", root.toString()));

    assertThat(search.folders()).containsSubsequence(pip, Path.of("/usr/lib"));
  }

  private Path library(String folder) throws IOException {
    return Files.createFile(Files.createDirectories(root.resolve(folder)).resolve(FILE));
  }
}
