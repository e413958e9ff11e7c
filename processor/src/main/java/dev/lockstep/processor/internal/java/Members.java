package dev.lockstep.processor.internal.java;

import static javax.lang.model.element.Modifier.FINAL;
import static javax.lang.model.element.Modifier.PRIVATE;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterSpec;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import java.util.ArrayList;
import java.util.List;

/** The fields of a generated class, and the constructor that sets them. */
final class Members {
  private final Identifiers names;
  private final List<FieldSpec.Builder> fields = new ArrayList<>();
  private final List<CodeBlock> statements = new ArrayList<>();

  Members(Identifiers names) {
    this.names = names;
  }

  /** The members of an inner class, which hide none of these. */
  Members nested() {
    return new Members(names.nested());
  }

  /** Adds a field, and returns its name. */
  String field(TypeName type, String words, String format, Object... arguments) {
    String name = names.take(words);
    fields.add(FieldSpec.builder(type, name, PRIVATE));
    statement("$L = $L", name, CodeBlock.of(format, arguments));
    return name;
  }

  void statement(String format, Object... arguments) {
    statements.add(Methods.statement(format, arguments));
  }

  void addTo(TypeSpec.Builder type, ParameterSpec... parameters) {
    boolean setInConstructor = Methods.fitInOne(statements);
    for (FieldSpec.Builder field : fields) {
      type.addField((setInConstructor ? field.addModifiers(FINAL) : field).build());
    }
    type.addMethod(
        MethodSpec.constructorBuilder()
            .addParameters(List.of(parameters))
            .addCode(Methods.body(type, "declare", List.of(parameters), statements))
            .build());
  }
}
