package dev.lockstep.processor.internal.java;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.TypeName;
import dev.lockstep.processor.internal.fusion.Instruction;
import dev.lockstep.processor.internal.fusion.Schedule;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.graph.Quantity;
import dev.lockstep.processor.internal.graph.Shape;
import dev.lockstep.processor.internal.graph.Size;
import dev.lockstep.processor.internal.graph.Window;
import dev.lockstep.processor.internal.model.Model;
import dev.lockstep.processor.internal.program.Score;
import dev.lockstep.processor.internal.program.Update;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * The replica's own fields, which all passes share. Most are declared when first asked for, so ask
 * before writing the statement that uses one.
 */
final class Declarations {
  private final Members members;
  private final Map<Object, String> fields = new HashMap<>();

  Declarations(Members members, Model model, Schedule training) {
    this.members = members;
    model.requirements().forEach(this::require);
    model.ports().forEach(this::port);
    for (int i = 0; i < model.weights().size(); i++) {
      weight(model.weights().get(i), PretrainedWeights.resource(model, i));
    }
    for (Instruction instruction : training.instructions()) {
      if (instruction instanceof Instruction.Exchange exchange) {
        gradient(exchange.gradient());
      }
    }
    Score.of(model).forEach(this::score);
    FieldSources sources = new FieldSources();
    for (Model.Field field : model.fields()) {
      members.statement(
          "layout.field($S, $S$L)$L",
          field.path(),
          field.kind(),
          axes(field.value().shape()),
          sources.next(field));
    }
  }

  private void require(Model.Requirement requirement) {
    List<CodeBlock> arguments = new ArrayList<>();
    arguments.add(CodeBlock.of("$L", java(requirement.holds())));
    arguments.add(CodeBlock.of("$S", requirement.message()));
    requirement.arguments().forEach(value -> arguments.add(CodeBlock.of("$L", java(value))));
    members.statement("layout.require($L)", CodeBlock.join(arguments, ",$W"));
  }

  private void score(Score score) {
    if (score.formula() == Model.Formula.RATIO) {
      members.statement(
          "layout.score($S, $L, $L)",
          score.name(),
          tally(score.numerator()),
          tally(score.denominator()));
    } else {
      members.statement(
          "layout.score($S,$W$T.$L($L, $L))",
          score.name(),
          Api.HISTOGRAM,
          score.formula() == Model.Formula.AUC ? "areaUnderCurve" : "meanIoU",
          histogram(new Op.Histogram(score.numerator(), score.bins())),
          histogram(new Op.Histogram(score.denominator(), score.bins())));
    }
  }

  private void port(Model.Port port) {
    String kind = port.label() ? "label" : "input";
    String axes = axes(port.value().shape());
    fields.put(
        port.value().source().op(),
        members.field(Api.BUFFER, port.name(), "layout.$L($S$L)", kind, port.name(), axes));
  }

  private void weight(Model.Weight weight, String resource) {
    String name =
        members.field(
            Api.BUFFER,
            weight.name(),
            "layout.weight($S, $L,$W$T.$L$L)",
            weight.name(),
            java(weight.trainable()),
            Api.INITIALIZER,
            start(weight.initializer(), resource),
            axes(weight.value().shape()));
    fields.put(weight.value().op(), name);
  }

  private CodeBlock start(Model.Initializer initializer, String resource) {
    String amount = java(initializer.amount());
    return switch (initializer.kind()) {
      case CONSTANT -> CodeBlock.of("constant($L)", amount);
      case UNIFORM -> CodeBlock.of("uniform($L)", amount);
      case NORMAL -> CodeBlock.of("normal($L)", amount);
      case TRUNCATED_NORMAL -> CodeBlock.of("truncatedNormal($L)", amount);
      case STORED -> CodeBlock.of("stored(getClass(), $S)", resource);
    };
  }

  /** Gives {@code export} the value of an expression in its graph. */
  void quantity(String text, Quantity value) {
    members.statement("layout.quantity($S, $L)", text, java(value));
  }

  private void gradient(Op.Variable gradient) {
    String weight = given(new Op.Variable(Op.Storage.WEIGHT, gradient.name()));
    fields.put(
        gradient,
        members.field(Api.BUFFER, gradient.name() + " gradient", "layout.gradient($L)", weight));
  }

  /** The buffer of an input or a variable. */
  String given(Op op) {
    if (op instanceof Op.Variable variable && variable.storage() == Op.Storage.FLAT) {
      CodeBlock source =
          variable.equals(Update.WEIGHTS)
              ? CodeBlock.of("flatWeights()")
              : variable.equals(Update.GRADIENTS)
                  ? CodeBlock.of("flatGradients()")
                  : CodeBlock.of("slot($S)", variable.name());
      return once(op, () -> members.field(Api.BUFFER, variable.name(), "layout.$L", source));
    }
    return Objects.requireNonNull(fields.get(op), op::toString);
  }

  String tally(String name) {
    return once(new Op.Tally(name), () -> members.field(Api.TALLY, name, "layout.tally()"));
  }

  String histogram(Op.Histogram histogram) {
    return once(
        histogram,
        () ->
            members.field(
                Api.HISTOGRAM, histogram.name(), "layout.histogram($L)", java(histogram.bins())));
  }

  /** The sizes of a product from {@code input} through {@code kernel}. */
  String product(Node node, Shape input, Shape kernel) {
    Size inputs = kernel.axes().get(0);
    Size positions = Size.product(input.axes().subList(0, Math.max(input.rank() - 1, 0)));
    List<Size> sizes = List.of(positions, inputs, kernel.channels());
    return once(
        sizes,
        () ->
            members.field(
                Api.PRODUCT, node.field() + " product", "new $T($L)", Api.PRODUCT, list(sizes)));
  }

  String window(Node node, Window window, Size channels, Size filters, Size groups) {
    return once(
        List.of(window, channels, filters, groups),
        () -> {
          List<CodeBlock> parts = new ArrayList<>();
          parts.add(CodeBlock.of("$L", list(List.of(channels, filters))));
          window.axes().forEach(axis -> parts.add(axis(axis)));
          CodeBlock arguments = CodeBlock.join(parts, ",$W");
          String grouping = groups.isOne() ? "" : ".grouped(" + java(groups) + ")";
          return members.field(
              Api.WINDOW, node.field() + " window", "$T.of($L)$L", Api.WINDOW, arguments, grouping);
        });
  }

  private CodeBlock axis(Window.Axis axis) {
    List<Size> sizes =
        List.of(
            axis.input(),
            axis.output(),
            axis.kernel(),
            axis.stride(),
            axis.dilation(),
            axis.padding());
    return CodeBlock.of("new $T($L)", Api.AXIS, list(sizes));
  }

  /** Each axis with a comma before it. */
  String axes(Shape shape) {
    return shape.rank() == 0 ? "" : ", " + list(shape.axes());
  }

  private String list(List<Size> sizes) {
    return String.join(", ", sizes.stream().map(this::java).toList());
  }

  String java(Size size) {
    return java(size.toQuantity());
  }

  String java(Quantity quantity) {
    return quantity.toJava(this::symbol);
  }

  private String symbol(Quantity.Symbol symbol) {
    if (symbol.equals(Size.ROWS)) {
      return "device.rows()";
    } else if (symbol.equals(Update.LENGTH)) {
      return given(Update.WEIGHTS) + ".elements()";
    }
    String words = symbol.name().toLowerCase(Locale.ROOT);
    return once(
        symbol,
        () ->
            switch (symbol.type()) {
              case BOOLEAN ->
                  members.field(TypeName.BOOLEAN, words, "values.get($S) != 0", symbol.name());
              case INT -> members.field(TypeName.INT, words, "(int) values.get($S)", symbol.name());
              default -> members.field(TypeName.DOUBLE, words, "values.get($S)", symbol.name());
            });
  }

  /** Unlike {@code computeIfAbsent}, this lets one declaration cause others. */
  private String once(Object key, Supplier<String> declare) {
    String name = fields.get(key);
    if (name == null) {
      name = declare.get();
      fields.put(key, name);
    }
    return name;
  }
}
