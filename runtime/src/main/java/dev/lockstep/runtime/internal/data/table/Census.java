package dev.lockstep.runtime.internal.data.table;

import dev.lockstep.runtime.internal.data.ColumnType;
import dev.lockstep.runtime.internal.data.DateOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts what the cells of a column look like, which tells its type. */
final class Census {
  /** With more different units than this, they are words after a number, as in addresses. */
  private static final int MIXED_UNITS = 4;

  private static final DateOrder[] ORDERS = DateOrder.values();

  private long cells;
  private long numbers;
  private long dates;
  private long times;
  private long words;
  private long codes;
  private final Map<String, Long> units = new TreeMap<>();

  /** A number that each unit has. If none has another, they are names, like {@code 1 low}. */
  private final Map<String, String> digits = new HashMap<>();

  private boolean varied;

  /** How many dates fit each order. */
  private final long[] fitting = new long[ORDERS.length];

  private @Nullable String ambiguousDate;

  /** Counts a cell that spells {@code value}, so many times. */
  void add(String cell, @Nullable Value value, long count) {
    cells += count;
    if (value instanceof Date date) {
      dates += count;
      for (int i = 0; i < ORDERS.length; i++) {
        fitting[i] += Double.isNaN(date.seconds(ORDERS[i])) ? 0 : count;
      }
      ambiguousDate = ambiguousDate == null && date.isAmbiguous() ? cell : ambiguousDate;
    } else if (value instanceof Time) {
      times += count;
    } else if (value instanceof Amount amount && !amount.unit().isEmpty()) {
      units.merge(amount.unit(), count, Long::sum);
      addDigits(amount.unit(), amount.digits());
      codes += amount.looksLikeCode() ? count : 0;
    } else {
      CellKind kind = value != null ? CellKind.NUMBER : CellKind.of(cell);
      numbers += kind == CellKind.NUMBER ? count : 0;
      words += kind == CellKind.WORD ? count : 0;
    }
  }

  void add(Census other) {
    cells += other.cells;
    numbers += other.numbers;
    dates += other.dates;
    times += other.times;
    words += other.words;
    codes += other.codes;
    other.units.forEach((unit, count) -> units.merge(unit, count, Long::sum));
    varied |= other.varied;
    other.digits.forEach(this::addDigits);
    Arrays.setAll(fitting, order -> fitting[order] + other.fitting[order]);
    ambiguousDate = ambiguousDate == null ? other.ambiguousDate : ambiguousDate;
  }

  private void addDigits(String unit, String number) {
    varied |= !number.equals(digits.computeIfAbsent(unit, unused -> number));
  }

  /** Counts the rest of a column's cells as plain numbers, which the parser is too busy to do. */
  void fillWithNumbers(long rows) {
    numbers += Math.max(0, rows - cells);
    cells = Math.max(rows, cells);
  }

  /** The type that most cells have, so that a few bad ones never change it. */
  ColumnType type() {
    long withUnit = units.values().stream().mapToLong(count -> count).sum();
    String unit =
        units.isEmpty()
            ? ""
            : Collections.max(units.entrySet(), Map.Entry.comparingByValue()).getKey();
    boolean dominant = units.getOrDefault(unit, 0L) >= 0.9 * withUnit;
    boolean few = units.size() <= MIXED_UNITS && 2 * codes <= withUnit;
    long amounts = units.size() == 1 || (varied && (dominant || few)) ? withUnit : 0;
    if (words + withUnit - amounts > numbers + amounts + dates + times) {
      return ColumnType.of(ColumnType.Kind.CATEGORY);
    } else if (Math.max(dates, times) > numbers + amounts) {
      return ColumnType.of(dates >= times ? ColumnType.Kind.DATE : ColumnType.Kind.TIME);
    }
    return amounts >= numbers && amounts > 0 ? ColumnType.NUMBER.withUnit(unit) : ColumnType.NUMBER;
  }

  /** The orders that fit the most dates. */
  List<DateOrder> orders() {
    long most = Arrays.stream(fitting).max().orElseThrow();
    return IntStream.range(0, ORDERS.length)
        .filter(i -> fitting[i] == most)
        .mapToObj(i -> ORDERS[i])
        .toList();
  }

  /** A cell that two orders read differently. */
  @Nullable String ambiguousDate() {
    return ambiguousDate;
  }
}
