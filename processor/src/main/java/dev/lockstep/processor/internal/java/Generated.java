package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.JavaFile;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The files that are written for one class.
 *
 * @param resources the text of each file that goes beside the classes, by its name
 */
public record Generated(List<JavaFile> sources, Map<String, String> resources) {
  public static Generated of(List<JavaFile> sources) {
    return new Generated(sources, Map.of());
  }

  public Generated with(JavaFile source) {
    return new Generated(Stream.concat(sources.stream(), Stream.of(source)).toList(), resources);
  }
}
