package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns one chunk of text into stored rows, as {@link Cells} describes them. */
final class ChunkParser extends RowHandler {
  /** A stored row takes at most twice its text's characters in bytes, unless it is ragged. */
  private static final int MAX_STORED_BYTES = 16 << 20;

  private final Conversion.Plan plan;
  private final Texts texts;
  private final int[] slotOfColumn;
  private final boolean[] literal;
  private final char mark;
  private final int width;
  private final long firstLine;

  // The row at hand. Its texts are counted only once it has proved whole.
  private final int[] row;
  private final @Nullable String[] pending;
  private int pendingCount;
  private int extent;
  private boolean commented;

  final DecimalVotes votes = new DecimalVotes();
  int[] stored;
  int storedCount;
  long wholeRows;
  @Nullable Unreadable failure;

  /** Skips the rows above {@code firstLine}, counted within the chunk. */
  ChunkParser(Conversion.Plan plan, Texts texts, long firstLine) {
    super(plan.grid.separator());
    this.plan = plan;
    this.texts = texts;
    this.slotOfColumn = plan.slotOfColumn;
    this.literal = plan.literal;
    this.mark = plan.mark;
    this.width = slotOfColumn.length;
    this.firstLine = firstLine;
    this.row = new int[Cells.HEAD + literal.length];
    this.pending = new String[literal.length];
    this.stored = new int[Math.max(row.length, Chunker.CHUNK_CHARACTERS / 4)];
  }

  ChunkParser run(Chunker.Chunk chunk) {
    try {
      parse(chunk);
    } catch (Unreadable e) {
      failure = e;
    }
    return this;
  }

  @Override
  void cell(int column, char[] text, int from, int to) {
    if (from < to) {
      extent = column + 1;
      if (column == 0) {
        commented =
            text[from] == '#' && CellKind.of(new String(text, from, to - from)) == CellKind.WORD;
      }
    }
    int slot = column < width ? slotOfColumn[column] : -1;
    if (slot >= 0) {
      float value = literal[slot] ? Float.NaN : Numbers.parse(text, from, to, mark);
      if (Float.isNaN(value)) {
        pending[slot] = new String(text, from, to - from);
        pendingCount++;
      } else {
        row[Cells.HEAD + slot] = Float.floatToRawIntBits(value);
      }
    }
  }

  @Override
  void endRow(int cells) {
    boolean whole = cells >= width && extent <= width;
    boolean isData = extent > 0 && line() >= firstLine && (whole || !commented);
    for (int slot = 0; pendingCount > 0; slot++) {
      String text = pending[slot];
      if (text != null) {
        row[Cells.HEAD + slot] = isData && whole ? encode(slot, text) : 0;
        pending[slot] = null;
        pendingCount--;
      }
    }
    if (isData) {
      row[Cells.LINE_LOW] = (int) line();
      row[Cells.RAGGED] = whole ? 0 : cells < width ? cells : extent;
      wholeRows += whole ? 1 : 0;
      store();
    }
    extent = 0;
    commented = false;
  }

  private int encode(int slot, String text) {
    if (!literal[slot]) {
      float value = Numbers.parse(text, mark);
      if (!Float.isNaN(value)) {
        return Float.floatToRawIntBits(value);
      }
      if (mark == Numbers.NO_MARK && votes.add(text, line(), plan.grid.separator())) {
        return 0; // The pass starts again once the mark is known.
      }
    }
    return texts.add(slot, plain(text));
  }

  /** Texts that look the same are the same, whichever system or editor saved them. */
  private static String plain(String text) {
    return Words.composed(text.replace("\r\n", "\n").replace('\r', '\n').replace('\u00A0', ' '));
  }

  private void store() {
    if (storedCount + row.length > stored.length) {
      if (storedCount > MAX_STORED_BYTES / Integer.BYTES
          && wholeRows < storedCount / row.length / 2) {
        throw new Unreadable(
            line(),
            "most rows here have far fewer than the "
                + Words.count(width, "cell")
                + " of the first ones");
      }
      stored = Arrays.copyOf(stored, 2 * stored.length);
    }
    System.arraycopy(row, 0, stored, storedCount, row.length);
    storedCount += row.length;
  }
}
