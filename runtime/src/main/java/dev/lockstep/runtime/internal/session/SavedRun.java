package dev.lockstep.runtime.internal.session;

import dev.lockstep.runtime.internal.data.ColumnSchema;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.LabelSchema;
import dev.lockstep.runtime.internal.setup.Blueprint;
import dev.lockstep.runtime.internal.setup.Hyperparameters;
import dev.lockstep.runtime.internal.setup.Options;
import dev.lockstep.runtime.internal.setup.UsageException;
import dev.lockstep.runtime.internal.store.ModelFile;
import dev.lockstep.runtime.internal.store.RunFolder;
import dev.lockstep.runtime.internal.training.Observer;
import dev.lockstep.runtime.spi.Recipe;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a trainer from a run's folder. What the user chooses now wins over what was saved. */
final class SavedRun {
  private final RunFolder folder;
  private final Blueprint blueprint;
  private final Observer observer;
  private final ModelFile saved;

  SavedRun(RunFolder folder, Blueprint blueprint, Observer observer) {
    this.folder = folder;
    this.blueprint = blueprint;
    this.observer = observer;
    this.saved = folder.readModel();
  }

  Session open(Options chosen) {
    chosen.check();
    if (chosen.init != null) {
      throw new UsageException("a loaded run brings its own weights; leave out init");
    }
    if (!saved.model().equals(blueprint.model().getName())) {
      observer.warn(
          folder.path()
              + " was saved by "
              + saved.model()
              + ", not by "
              + blueprint.model().getName());
    }
    Hyperparameters before = savedValues();
    Hyperparameters values = before.with(chosen.assignments);
    Options options = withSavedDefaults(chosen, blueprint.recipe(before), blueprint.recipe(values));
    Intake intake = new Intake(blueprint, options.data, observer, values, saved.schema());
    Session session = new Session(blueprint, options, observer, intake);
    session.start();
    try {
      checkFields(values); // After the weights, whose message names the layer that differs.
    } catch (UsageException e) {
      session.close();
      throw e;
    }
    return session;
  }

  /** A hyperparameter that changes the batch or the seed is a choice too. */
  private Options withSavedDefaults(Options chosen, Recipe before, Recipe now) {
    Options options = chosen.copy();
    options.init = folder.weights();
    boolean sameBatch =
        before.batch() == now.batch() && before.batchPerReplica() == now.batchPerReplica();
    if (options.batch == null && options.batchPerReplica == null && sameBatch) {
      options.batch = saved.batch();
    }
    if (options.seed == null && before.seed() == now.seed()) {
      options.seed = saved.seed();
    }
    return options;
  }

  private Hyperparameters savedValues() {
    Hyperparameters defaults = Hyperparameters.defaults(blueprint.hypers());
    Map<String, String> known = new LinkedHashMap<>(saved.sizes());
    known.putAll(saved.hyperparameters());
    for (var entry : saved.hyperparameters().entrySet()) {
      if (!defaults.declares(entry.getKey())) {
        observer.warn("the run had " + entry + ", which is no hyperparameter of this model");
      }
    }
    known.keySet().removeIf(name -> !defaults.declares(name));
    Hyperparameters values;
    try {
      values = defaults.with(known).orSizes(saved.schema().features(), saved.schema().classes());
    } catch (UsageException e) {
      throw mismatch(e.getMessage());
    }
    if (!values.unknown().isEmpty()) {
      throw mismatch("it lacks " + values.unknown().get(0));
    }
    return values;
  }

  /** Otherwise the data would be blamed for columns that fill no field. */
  private void checkFields(Hyperparameters values) {
    List<String> fields = blueprint.fields(values).stream().map(Field::name).toList();
    Stream.concat(
            saved.schema().columns().stream().map(ColumnSchema::field),
            saved.schema().labels().stream().map(LabelSchema::name))
        .filter(name -> !fields.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw mismatch(
                  "its data fills the field '"
                      + name
                      + "', and the model has "
                      + String.join(", ", fields));
            });
  }

  private UsageException mismatch(@Nullable String difference) {
    return new UsageException(folder.model() + " does not fit this model: " + difference);
  }
}
