package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.JavaFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The files that are written for one class.
 *
 * @param resources each file that goes beside the classes, by its name
 */
public record Generated(List<JavaFile> sources, Map<String, Content> resources) {
  /** Writes a file's bytes. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;

    static Content of(String text) {
      return out -> out.write(text.getBytes(StandardCharsets.UTF_8));
    }
  }

  public static Generated of(List<JavaFile> sources) {
    return new Generated(sources, Map.of());
  }

  public Generated with(String name, String text) {
    Map<String, Content> all = new LinkedHashMap<>(resources);
    all.put(name, Content.of(text));
    return new Generated(sources, all);
  }

  public Generated with(JavaFile source) {
    return new Generated(Stream.concat(sources.stream(), Stream.of(source)).toList(), resources);
  }
}
