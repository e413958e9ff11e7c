package dev.lockstep.tests.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.History;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Projects outside the checkout, with only the starter as their parent, built by real Maven. */
class StarterTest {
  private static UserProjects user;

  @BeforeAll
  static void install() throws IOException {
    user = new UserProjects();
  }

  @Test
  void theDigitsJarIsSmallAndLearnsOnEveryJdk() throws IOException {
    Path project = user.copyOf("digits");
    Files.writeString(project.resolve("pom.xml"), pomInReadme());
    List<Jdk> jdks = Jdk.installed();

    // The newest JDK builds it, which is the harder way round.
    Outcome build = user.mvn(jdks.get(jdks.size() - 1), project, "package").orFail();

    Path jar = project.resolve("target/my-model.jar");
    assertThat(build.out()).doesNotContain("[WARNING]");
    assertThat(Files.size(jar)).isLessThan(60_000_000);
    assertThat(entries(jar))
        .contains("dev/lockstep/Mirrored.class")
        .noneMatch(name -> name.startsWith("dev/lockstep/processor") || name.contains("javapoet"));
    for (Jdk jdk : jdks) {
      Path folder = Scratch.folder();
      Outcome training = jdk.java("-jar", jar).in(folder).run().orFail();

      assertThat(training.err()).as("on %s", jdk).doesNotContainIgnoringCase("warning");
      double[] accuracy = History.read(onlyRunIn(folder)).column("val_accuracy");
      assertThat(Arrays.stream(accuracy).max().orElseThrow()).isGreaterThanOrEqualTo(0.90);
    }
  }

  @Test
  void aChangedBlockRegeneratesTheModelThatUsesIt() throws IOException {
    Path blocks = user.copyOf("protein-blocks");
    Path model = user.copyOf("protein-vae");
    user.mvn(Jdk.current(), blocks, "install").orFail();
    user.mvn(Jdk.current(), model, "package").orFail();
    assertThat(entries(blocks.resolve("target/protein-blocks.jar")))
        .noneMatch(name -> name.startsWith("org/bytedeco"));
    assertThat(summary(model)).contains("decoder.thinned");

    replace(blocks.resolve("src/main/java/demo/blocks/Decoder.java"), "thinned", "sparser");
    Files.delete(model.resolve("src/main/java/demo/ProteinData.java"));
    user.mvn(Jdk.current(), blocks, "install").orFail();
    Outcome rebuild = user.mvn(Jdk.current(), model, "package").orFail();

    assertThat(rebuild.out()).doesNotContain("[WARNING]");
    assertThat(summary(model)).contains("decoder.sparser").doesNotContain("decoder.thinned");
    assertThat(entries(model.resolve("target/protein-vae.jar")))
        .doesNotContain("demo/ProteinData.class");
  }

  @Test
  void aProjectThatNamesNoMainClassIsToldWhatToSet() throws IOException {
    Path project = user.copyOf("digits");
    replace(project.resolve("pom.xml"), "lockstep.main", "lockstep.mian");

    Outcome build = user.mvn(Jdk.current(), project, "package");

    assertThat(build.exitCode()).isNotZero();
    assertThat(build.out()).contains("Set the property lockstep.main");
  }

  private static String pomInReadme() {
    String readme = Checkout.text("README.md");
    return readme.substring(readme.indexOf("<project>"), readme.indexOf("</project>"))
        + "</project>";
  }

  private static String summary(Path project) {
    Path jar = project.resolve("target/protein-vae.jar");
    return Jdk.current().java("-jar", jar, "summary").run().orFail().out();
  }

  private static Path onlyRunIn(Path folder) throws IOException {
    try (var runs = Files.list(folder.resolve("runs"))) {
      return runs.findAny().orElseThrow();
    }
  }

  private static void replace(Path file, String old, String replacement) throws IOException {
    Files.writeString(file, Files.readString(file).replace(old, replacement));
  }

  private static List<String> entries(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
