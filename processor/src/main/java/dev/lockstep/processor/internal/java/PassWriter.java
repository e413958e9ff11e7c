package dev.lockstep.processor.internal.java;

import static javax.lang.model.element.Modifier.FINAL;
import static javax.lang.model.element.Modifier.PRIVATE;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterSpec;
import com.palantir.javapoet.TypeSpec;
import dev.lockstep.processor.internal.fusion.Instruction;
import dev.lockstep.processor.internal.fusion.Instruction.Marker;
import dev.lockstep.processor.internal.fusion.Kernel;
import dev.lockstep.processor.internal.fusion.Schedule;
import dev.lockstep.processor.internal.graph.Node;
import dev.lockstep.processor.internal.graph.Op;
import dev.lockstep.processor.internal.lifetimes.Lifetime;
import dev.lockstep.processor.internal.model.Model;
import dev.lockstep.processor.internal.program.Update;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one pass as an inner class: its temporary tensors, and a line for each instruction. */
final class PassWriter {
  static final ParameterSpec DEVICE = ParameterSpec.builder(Api.DEVICE, "device").build();
  static final ParameterSpec LAYOUT = ParameterSpec.builder(Api.LAYOUT, "layout").build();

  private final Schedule schedule;
  private final Declarations shared;
  private final Members members;
  private final Kernels kernels;
  private final Map<Node, String> temporaries = new HashMap<>();

  PassWriter(Schedule schedule, Declarations shared, Members members, Kernels kernels) {
    this.schedule = schedule;
    this.shared = shared;
    this.members = members;
    this.kernels = kernels;
  }

  TypeSpec write(String name, List<Lifetime> lifetimes, List<Model.Field> outputs) {
    lifetimes.forEach(this::declare);
    for (int i = 0; i < schedule.results().size(); i++) {
      members.statement(
          "layout.output($S, $L$L)",
          outputs.get(i).path(),
          buffer(schedule.results().get(i)),
          shared.axes(outputs.get(i).value().shape()));
    }
    TypeSpec.Builder type = TypeSpec.classBuilder(name).addModifiers(PRIVATE, FINAL);
    members.addTo(type, LAYOUT);
    CodeBlock body = body(type);
    return type.addMethod(
            MethodSpec.methodBuilder("run").addParameter(DEVICE).addCode(body).build())
        .build();
  }

  private void declare(Lifetime lifetime) {
    Node first = lifetime.tensors().get(0);
    CodeBlock memory =
        CodeBlock.of(
            "layout.$L($L, $L, $L)",
            first.shape().batched() ? "perExample" : "shared",
            shared.java(first.shape().elements()),
            lifetime.first(),
            lifetime.last());
    for (Node tensor : lifetime.tensors()) {
      String name = members.field(Api.BUFFER, schedule.program().names().of(tensor), "$L", memory);
      temporaries.put(tensor, name);
      memory = CodeBlock.of("$L", name);
    }
  }

  private CodeBlock body(TypeSpec.Builder type) {
    List<Instruction> all = schedule.instructions();
    int check = all.indexOf(Marker.CHECK_FINITE);
    if (check < 0) {
      return lines(type, "forward", all);
    }
    return CodeBlock.builder()
        .add(lines(type, "gradients", all.subList(0, check)))
        .beginControlFlow("if (device.isFinite($L))", shared.given(Update.GRADIENTS))
        .add(lines(type, "update", all.subList(check + 1, all.size())))
        .endControlFlow()
        .build();
  }

  private CodeBlock lines(TypeSpec.Builder type, String name, List<Instruction> instructions) {
    List<CodeBlock> lines = new ArrayList<>();
    for (Instruction instruction : instructions) {
      if (instruction instanceof Kernel kernel) {
        lines.add(kernels.call(kernel, schedule.program().names(), shared, this::buffer));
      } else if (instruction instanceof Instruction.Call call) {
        lines.addAll(new Calls(shared, this::buffer).write(call));
      } else if (instruction instanceof Instruction.Exchange exchange) {
        lines.add(Methods.statement("device.exchange($L)", shared.given(exchange.gradient())));
      } else {
        lines.add(Methods.statement("device.awaitExchange()"));
      }
    }
    return Methods.body(type, name, List.of(DEVICE), lines);
  }

  private String buffer(Node tensor) {
    String temporary = temporaries.get(tensor);
    if (temporary != null) {
      return temporary;
    }
    Op.Variable home = schedule.homes().get(tensor);
    return shared.given(home != null ? home : tensor.op());
  }
}
