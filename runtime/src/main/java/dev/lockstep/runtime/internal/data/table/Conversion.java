package dev.lockstep.runtime.internal.data.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.DataOptions;
import dev.lockstep.runtime.internal.data.Limits;
import dev.lockstep.runtime.internal.data.Progress;
import dev.lockstep.runtime.internal.data.Words;
import dev.lockstep.runtime.internal.data.Workers;
import dev.lockstep.runtime.internal.data.store.Content;
import dev.lockstep.runtime.internal.data.store.Sink;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts a table to {@link Cells}, on all cores. One pass is enough for most; it starts again
 * when the text shows the decimal mark, the encoding or a column's type to differ from what was
 * assumed.
 */
final class Conversion {
  /** What a pass assumes. It changes only between passes. */
  static final class Plan {
    final Grid grid;
    final int[] slotOfColumn;

    /** The slots whose cells are all kept as text. */
    final boolean[] literal;

    char mark;
    Charset charset;

    Plan(Grid grid, List<Integer> columns, char mark) {
      this.grid = grid;
      this.slotOfColumn = new int[grid.names().size()];
      this.literal = new boolean[columns.size()];
      this.mark = mark;
      this.charset = grid.charset();
      Arrays.fill(slotOfColumn, -1);
      IntStream.range(0, columns.size()).forEach(slot -> slotOfColumn[columns.get(slot)] = slot);
    }
  }

  /** What is known of a column before it is read. */
  enum Type {
    NUMBERS,
    TEXT,
    UNKNOWN
  }

  private final Path path;
  private final List<Integer> columns;
  private final List<Type> types;
  private final Progress progress;
  private final Plan plan;
  private boolean charsetSettled;

  // The state of the current pass.
  private Texts texts = new Texts();
  private DecimalVotes votes = new DecimalVotes();
  private long lines;
  private long wholeRows;
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /** {@code columns} gives the column for each slot of a stored row, and {@code types} its type. */
  Conversion(
      Path path,
      Grid grid,
      List<Integer> columns,
      List<Type> types,
      DataOptions options,
      Progress progress) {
    this.path = path;
    this.columns = columns;
    this.types = types;
    this.progress = progress;
    this.plan =
        new Plan(grid, columns, Objects.requireNonNullElse(options.decimal(), Numbers.NO_MARK));
    this.charsetSettled = options.encoding() != null || !grid.charset().equals(UTF_8);
    IntStream.range(0, types.size())
        .forEach(slot -> plan.literal[slot] = types.get(slot) == Type.TEXT);
  }

  void write(Sink body, DataOutput notes) throws IOException {
    BitSet textual;
    do {
      pass(body);
      textual = textualSlots();
    } while (reviseMark() || reviseCharset() || reviseTypes(textual));
    Cells.writeNotes(
        notes, body.bytes(), columns.size(), texts.all(), textual, plan.mark, plan.charset);
  }

  private void pass(Sink body) throws IOException {
    body.clear();
    texts = new Texts();
    votes = new DecimalVotes();
    lines = 0;
    wholeRows = 0;
    try (Content content = Content.open(path)) {
      Chunker chunker = new Chunker(Encodings.reader(content, plan.charset), plan.grid.separator());
      // Where the data starts is counted in lines, which only parsing the chunks in turn can tell.
      while (lines < plan.grid.firstLine() - 1) {
        Chunker.Chunk chunk = chunker.next();
        if (chunk == null) {
          break;
        }
        append(new ChunkParser(plan, texts, plan.grid.firstLine() - lines).run(chunk), body);
      }
      long jobBytes = 8L * Chunker.CHUNK_CHARACTERS + 128L * plan.slotOfColumn.length;
      Workers.<ChunkParser>inOrder(
          () -> nextJob(chunker, content), jobBytes, parsed -> append(parsed, body));
    }
  }

  private @Nullable Supplier<ChunkParser> nextJob(Chunker chunker, Content content) {
    try {
      Chunker.Chunk chunk = votes.isDecided() ? null : chunker.next();
      if (chunk == null) {
        if (!votes.isDecided()) {
          progress.report("Reading", 1, 1);
        }
        return null;
      }
      progress.report("Reading", content.file().position(), content.file().size() + 1);
      return () -> new ChunkParser(plan, texts, 0).run(chunk);
    } catch (IOException e) {
      throw BadDataException.unreadable(path, e);
    }
  }

  private void append(ChunkParser parsed, Sink body) {
    if (parsed.failure != null) {
      throw parsed.failure.in(path, lines);
    }
    if (texts.isOverLimit()) {
      int column = columns.get(texts.largestSlot());
      throw BadDataException.at(
          path,
          plan.grid.describe(column)
              + " has too many different texts to be categories (a table may have "
              + Words.grouped(Limits.CATEGORIES)
              + ", with "
              + Words.count(Limits.CATEGORY_CHARACTERS, "character")
              + " in all); leave it out with --drop "
              + plan.grid.reference(column));
    }
    int[] stored = parsed.stored;
    for (int row = 0; row < parsed.storedCount; row += Cells.HEAD + columns.size()) {
      long line = lines + stored[row + Cells.LINE_LOW];
      stored[row + Cells.LINE_LOW] = (int) line;
      stored[row + Cells.LINE_HIGH] = (int) (line >>> 32);
    }
    if (buffer.capacity() < Integer.BYTES * stored.length) {
      buffer =
          ByteBuffer.allocateDirect(Integer.BYTES * stored.length).order(ByteOrder.LITTLE_ENDIAN);
    }
    buffer.clear().asIntBuffer().put(stored, 0, parsed.storedCount);
    body.write(buffer.limit(Integer.BYTES * parsed.storedCount));
    if (!votes.isDecided()) {
      votes.add(parsed.votes, lines);
    }
    lines += parsed.line() - 1;
    wholeRows += parsed.wholeRows;
  }

  private boolean reviseMark() {
    if (plan.mark != Numbers.NO_MARK) {
      return false;
    }
    plan.mark = votes.mark(path);
    return plan.mark != Numbers.NO_MARK;
  }

  private boolean reviseCharset() throws IOException {
    if (charsetSettled
        || texts.all().stream().noneMatch(text -> text.value.indexOf('\uFFFD') >= 0)) {
      return false;
    }
    charsetSettled = true;
    plan.charset = Encodings.ofLegacy(path);
    return !plan.charset.equals(UTF_8);
  }

  /** A text column's cells that look like numbers have to be read again, as they are spelled. */
  private boolean reviseTypes(BitSet textual) {
    long[] kept = new long[columns.size()];
    texts.all().forEach(text -> kept[text.slot] += text.count.sum());
    int[] mixed = textual.stream().filter(slot -> kept[slot] < wholeRows).toArray();
    IntStream.of(mixed).forEach(slot -> plan.literal[slot] = true);
    return mixed.length > 0;
  }

  /** A column is text if it has more words than numbers, so a few bad cells never make it so. */
  private BitSet textualSlots() {
    long[] lead = new long[columns.size()];
    Arrays.fill(lead, -wholeRows);
    for (Texts.Text text : texts.all()) {
      CellKind kind = CellKind.of(text.value);
      lead[text.slot] +=
          text.count.sum() * (kind == CellKind.WORD ? 2 : kind == CellKind.NUMBER ? 0 : 1);
    }
    BitSet textual = new BitSet();
    for (int slot = 0; slot < lead.length; slot++) {
      textual.set(slot, plan.literal[slot] || (types.get(slot) == Type.UNKNOWN && lead[slot] > 0));
    }
    return textual;
  }
}
