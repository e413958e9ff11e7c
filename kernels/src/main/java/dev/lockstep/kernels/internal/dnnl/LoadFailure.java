package dev.lockstep.kernels.internal.dnnl;

import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Loader;

/**
 * Says why oneDNN did not load. The loaders' own errors name the last place tried, not the cause.
 */
final class LoadFailure {
  private static final String MODULES =
      "; on the module path, give java --add-modules ALL-MODULE-PATH";

  private LoadFailure() {}

  static String explain(LinkageError error) {
    Throwable root =
        Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
            .reduce(error, (outer, inner) -> inner);
    String onModulePath = LoadFailure.class.getModule().isNamed() ? MODULES : "";
    if (root instanceof ClassNotFoundException) {
      return "the class " + root.getMessage() + " is missing" + onModulePath;
    }
    String platform = Loader.getPlatform();
    String file = "org/bytedeco/dnnl/" + platform + "/" + System.mapLibraryName("jnidnnl");
    if (LoadFailure.class.getClassLoader().getResource(file) == null) {
      return "a trainer holds the libraries of the platform that built it, and this one has none for"
          + " %s; build it on this machine%s".formatted(platform, onModulePath);
    }
    if (String.valueOf(root.getMessage()).contains("GLIBC")) {
      return "it needs glibc 2.34 or newer (" + root.getMessage() + ")";
    }
    return ("native code is unpacked into %s, which must have 100 MB free and not be mounted noexec."
            + " Name another folder with java -Dorg.bytedeco.javacpp.cachedir=FOLDER"
            + " -Djna.tmpdir=FOLDER (%s)")
        .formatted(cacheFolder(), root.getMessage());
  }

  private static String cacheFolder() {
    try {
      return Loader.getCacheDir().toString();
    } catch (IOException noneWritable) {
      return System.getProperty("user.home");
    }
  }
}
