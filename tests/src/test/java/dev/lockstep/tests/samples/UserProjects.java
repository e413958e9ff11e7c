package dev.lockstep.tests.samples;

import dev.lockstep.tests.harness.Checkout;
import dev.lockstep.tests.harness.Command;
import dev.lockstep.tests.harness.Jars;
import dev.lockstep.tests.harness.Jdk;
import dev.lockstep.tests.harness.Outcome;
import dev.lockstep.tests.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Maven as a user has it after {@code mvn install}, outside the checkout. Its local repository
 * starts with this build's artifacts alone, so a stale installed Lockstep is never seen; all else
 * is copied from the running Maven's repository, or else downloaded.
 */
final class UserProjects {
  private static final String VERSION = System.getProperty("lockstep.version");

  private final Path home = Scratch.folder();
  private final Path repository = home.resolve("repository");
  private final Path settings = home.resolve("settings.xml");

  UserProjects() throws IOException {
    Files.copy(Checkout.path("pom.xml"), installed("parent", "pom"));
    Files.copy(Checkout.path("samples/pom.xml"), installed("starter", "pom"));
    for (String module : List.of("annotations", "kernels", "processor", "runtime")) {
      Files.copy(Checkout.path(module + "/pom.xml"), installed(module, "pom"));
      Jars.pack(Checkout.path(module + "/target/classes"), installed(module, "jar"));
    }
    String cache =
        """
        <id>cache</id>
        <url>%s</url>
        <releases><checksumPolicy>ignore</checksumPolicy></releases>
        """
            .formatted(Path.of(System.getProperty("maven.repository")).toUri());
    Files.writeString(
        settings,
        """
        <settings>
          <profiles>
            <profile>
              <id>cache</id>
              <repositories><repository>%s</repository></repositories>
              <pluginRepositories><pluginRepository>%s</pluginRepository></pluginRepositories>
            </profile>
          </profiles>
          <activeProfiles><activeProfile>cache</activeProfile></activeProfiles>
        </settings>
        """
            .formatted(cache, cache));
  }

  /** Copies a sample's POM and sources, and nothing that lies around it. */
  Path copyOf(String sample) throws IOException {
    Path from = Checkout.path("samples/" + sample);
    Path to = Scratch.folder().resolve(sample + " with a space");
    try (var files = Files.walk(from)) {
      for (Path file : files.filter(path -> !path.startsWith(from.resolve("target"))).toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
    return to;
  }

  Outcome mvn(Jdk jdk, Path project, String goal) {
    String launcher = File.separatorChar == '\\' ? "mvn.cmd" : "mvn";
    return new Command(
            Path.of(System.getProperty("maven.home"), "bin", launcher),
            List.of("--batch-mode", "--no-transfer-progress", "--global-settings", settings),
            "-Dmaven.repo.local=" + repository,
            goal)
        .env("JAVA_HOME", jdk.home())
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1")
        .in(project)
        .run();
  }

  private Path installed(String module, String type) throws IOException {
    String artifact = "lockstep-" + module;
    Path folder = repository.resolve("dev/lockstep").resolve(artifact).resolve(VERSION);
    return Files.createDirectories(folder).resolve(artifact + "-" + VERSION + "." + type);
  }
}
