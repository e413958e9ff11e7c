package dev.lockstep.runtime.internal.data.bind;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.Field;
import dev.lockstep.runtime.internal.data.Hashes;
import dev.lockstep.runtime.internal.data.Request;
import dev.lockstep.runtime.internal.data.Selection;
import dev.lockstep.runtime.internal.data.Source;
import dev.lockstep.runtime.internal.data.Words;
import dev.lockstep.runtime.internal.data.Workers;
import dev.lockstep.runtime.internal.data.store.Bytes;
import dev.lockstep.runtime.internal.data.store.Cache;
import dev.lockstep.runtime.internal.data.store.Entry;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** A look at every example before the first step, so that a bad one never ends a run halfway. */
final class Survey {
  private static final int JOB_VALUES = 1 << 18;
  private static final int JOB_ROWS = 1 << 12;
  private static final int JOB_FILES = 16;
  private static final int SHOWN_ROWS = 10;

  private record Part(Tally tally, ByteBuffer badIndices) {}

  private final Source source;
  private final List<Field> fields;
  private final Request request;

  /**
   * What a survey found.
   *
   * @param good the source without its bad examples
   */
  record Result(Source good, Tally tally) {}

  Survey(Source source, List<Field> fields, Request request) {
    this.source = source;
    this.fields = fields;
    this.request = request;
  }

  /** Surveys a file, or recalls the last survey of it. */
  Result cached(Cache cache, List<?> recipe) {
    Entry entry = cache.get(recipe, (body, notes) -> run(body::write).write(notes));
    return result(entry.notes(in -> Tally.read(fields, in)), entry.body());
  }

  /** Surveys a source of which nobody can tell whether it has changed. */
  Result afresh() {
    ByteArrayOutputStream bad = new ByteArrayOutputStream();
    Tally tally =
        run(indices -> bad.write(indices.array(), indices.arrayOffset(), indices.limit()));
    return result(tally, Bytes.of(bad.toByteArray(), bad.size()));
  }

  /** The hash of a few examples, which stands in for a survey's. */
  long sampleHash(int count) {
    Tally tally = new Tally(fields);
    long size = source.size();
    for (long i = 0; i < Math.min(count, size); i++) {
      long index = size / Math.min(count, size) * i;
      tally.add(survey(index, index + 1).tally());
    }
    if (tally.bad > 0) {
      throw new BadDataException(tally.problems.get(0));
    }
    return Hashes.mix(tally.hash, size);
  }

  private Tally run(Consumer<ByteBuffer> badIndices) {
    long values = fields.stream().mapToLong(Field::width).sum();
    long step = Math.max(1, Math.min(JOB_VALUES / values, isOneFileEach() ? JOB_FILES : JOB_ROWS));
    Tally total = new Tally(fields);
    Workers.overRanges(
        source.size(),
        step,
        Float.BYTES * values + (2 << 20),
        this::survey,
        part -> {
          total.add(part.tally());
          badIndices.accept(part.badIndices());
          request.progress().report("Checking", total.good + total.bad, source.size());
          if (!request.options().skipBad() && total.bad > shown()) {
            throw refusal(total);
          }
        });
    return total;
  }

  private Part survey(long from, long to) {
    Tally tally = new Tally(fields);
    float[][] example =
        fields.stream().map(field -> new float[field.width()]).toArray(float[][]::new);
    int[] at = new int[example.length];
    ByteBuffer bad =
        ByteBuffer.allocate((int) (to - from) * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (long index = from; index < to; index++) {
      try {
        source.read(index, example, at);
        tally.add(example);
      } catch (BadDataException e) {
        if (e.isFatal()) {
          throw e;
        }
        tally.addProblem(e.getMessage());
        bad.putLong(index);
      }
    }
    return new Part(tally, bad.flip());
  }

  private Result result(Tally tally, Bytes badIndices) {
    if (tally.bad == 0) {
      return new Result(source, tally);
    }
    if (!request.options().skipBad() || tally.good == 0) {
      throw refusal(tally);
    }
    return new Result(new Selection(source, tally.good, i -> skipping(badIndices, i)), tally);
  }

  /** The index of the good example that has {@code before} good ones before it. */
  private static long skipping(Bytes badIndices, long before) {
    long low = 0;
    long high = badIndices.size() / Long.BYTES;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (badIndices.getLong(middle * Long.BYTES) - middle <= before) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return before + low;
  }

  private BadDataException refusal(Tally tally) {
    StringJoiner message = new StringJoiner("\n");
    tally.problems.stream().limit(shown()).forEach(message::add);
    String count = Words.count(tally.bad, "bad example");
    if (tally.bad == source.size()) {
      message.add("Not one example is usable.");
    } else {
      boolean whole = tally.good + tally.bad == source.size();
      String found =
          whole ? count : count + " in the first " + Words.grouped(tally.good + tally.bad);
      message.add(
          "Found " + found + ". Correct the data, or leave bad examples out with --skip-bad.");
    }
    return new BadDataException(message.toString());
  }

  /** Bad files have to be found one by one, while bad rows mostly share a cause. */
  private int shown() {
    return isOneFileEach() ? Tally.PROBLEMS : SHOWN_ROWS;
  }

  private boolean isOneFileEach() {
    return source.fileName(0) != null;
  }
}
