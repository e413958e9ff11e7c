package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.store.Bytes;
import dev.lockstep.runtime.internal.data.store.Entry;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A converted table. A stored row is its line, its number of cells if that is wrong, and a float
 * for each slot, which is a column that the model uses. {@link Texts} says how text is stored.
 *
 * @param textual the slots that hold categories
 * @param texts by id
 */
record Cells(
    Bytes rows, int slots, BitSet textual, List<Cells.Text> texts, char mark, String charset) {
  static final int LINE_LOW = 0;
  static final int LINE_HIGH = 1;
  static final int RAGGED = 2;
  static final int HEAD = 3;

  /**
   * A cell that is no number.
   *
   * @param inGoodRow whether it occurs in a row without a bad cell, and so belongs in a vocabulary
   */
  record Text(int slot, String value, boolean inGoodRow) {}

  /** Whether a text can be a category. */
  static boolean isCategory(String text) {
    return !text.isEmpty() && text.indexOf('\uFFFD') < 0;
  }

  long size() {
    return rows.size() / rowBytes(slots);
  }

  /** Where a slot of a row is stored. */
  long position(long row, int slot) {
    return row * rowBytes(slots) + (long) Integer.BYTES * (HEAD + slot);
  }

  long line(long row) {
    return (long) head(row, LINE_HIGH) << 32 | Integer.toUnsignedLong(head(row, LINE_LOW));
  }

  /** A row's number of cells if that is wrong, and otherwise 0. */
  int ragged(long row) {
    return head(row, RAGGED);
  }

  private int head(long row, int part) {
    return rows.getInt(position(row, part - HEAD));
  }

  private static long rowBytes(int slots) {
    return (long) Integer.BYTES * (HEAD + slots);
  }

  static void writeNotes(
      DataOutput notes,
      Bytes rows,
      int slots,
      List<Texts.Text> texts,
      BitSet textual,
      char mark,
      Charset charset)
      throws IOException {
    BitSet bad = new BitSet();
    texts.forEach(text -> bad.set(text.id, !textual.get(text.slot) || !isCategory(text.value)));
    Cells cells = new Cells(rows, slots, textual, List.of(), mark, charset.name());
    BitSet good = bad.isEmpty() || textual.isEmpty() ? null : cells.textsInGoodRows(bad);
    notes.writeChar(mark);
    notes.writeUTF(charset.name());
    for (int slot = 0; slot < slots; slot++) {
      notes.writeBoolean(textual.get(slot));
    }
    notes.writeInt(texts.size());
    for (Texts.Text text : texts) {
      notes.writeInt(text.slot);
      Entry.writeText(text.value, notes);
      notes.writeBoolean(good == null ? !bad.get(text.id) : good.get(text.id));
    }
  }

  /** Skipping a bad row must give the codes that deleting it would. */
  private BitSet textsInGoodRows(BitSet bad) {
    BitSet good = new BitSet();
    int[] ids = new int[slots];
    for (long row = 0; row < size(); row++) {
      int count = 0;
      boolean isGood = ragged(row) == 0;
      for (int slot = 0; slot < slots && isGood; slot++) {
        int bits = rows.getInt(position(row, slot));
        if (Texts.isText(bits)) {
          ids[count++] = Texts.idOf(bits);
          isGood = !bad.get(Texts.idOf(bits));
        }
      }
      for (int i = 0; i < count && isGood; i++) {
        good.set(ids[i]);
      }
    }
    return good;
  }

  static Cells read(Bytes rows, int slots, DataInput notes) throws IOException {
    char mark = notes.readChar();
    String charset = notes.readUTF();
    BitSet textual = new BitSet();
    for (int slot = 0; slot < slots; slot++) {
      textual.set(slot, notes.readBoolean());
    }
    List<Text> texts = new ArrayList<>();
    for (int left = notes.readInt(); left > 0; left--) {
      texts.add(new Text(notes.readInt(), Entry.readText(notes), notes.readBoolean()));
    }
    return new Cells(rows, slots, textual, texts, mark, charset);
  }
}
