package dev.lockstep.runtime.internal.session;

import dev.lockstep.runtime.internal.data.Schema;
import dev.lockstep.runtime.internal.setup.Blueprint;
import dev.lockstep.runtime.internal.setup.Hyperparameters;
import dev.lockstep.runtime.internal.setup.Options;
import dev.lockstep.runtime.internal.setup.UsageException;
import dev.lockstep.runtime.internal.store.ModelFile;
import dev.lockstep.runtime.internal.store.RunFolder;
import dev.lockstep.runtime.internal.training.Observer;
import java.util.LinkedHashMap;
import java.util.Map;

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
    Options options = withSavedDefaults(chosen);
    Hyperparameters values = savedValues().with(options.assignments);
    Intake intake = new Intake(blueprint, options.data, observer, values, schema(values));
    Session session = new Session(blueprint, options, observer, intake);
    session.start();
    return session;
  }

  private Options withSavedDefaults(Options chosen) {
    Options options = chosen.copy();
    options.init = folder.weights();
    if (options.batch == null && options.batchPerReplica == null) {
      options.batch = saved.batch();
    }
    if (options.seed == null) {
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
      throw new UsageException(folder.model() + " does not fit this model: " + e.getMessage(), e);
    }
    if (!values.unknown().isEmpty()) {
      throw new UsageException(
          folder.model() + " does not fit this model: it lacks " + values.unknown().get(0));
    }
    return values;
  }

  /** The data must have the model's sizes, whatever an edited file says elsewhere. */
  private Schema schema(Hyperparameters values) {
    Schema sizes = values.sizes();
    Schema schema = saved.schema();
    return schema.withSizes(
        sizes.features() > 0 ? sizes.features() : schema.features(),
        sizes.classes() > 0 ? sizes.classes() : schema.classes());
  }
}
