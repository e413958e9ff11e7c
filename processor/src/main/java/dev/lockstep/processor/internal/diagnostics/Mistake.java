package dev.lockstep.processor.internal.diagnostics;

import org.jspecify.annotations.Nullable;

/** A user's error, thrown by code that does not know its line to code that does. */
public final class Mistake extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Tag tag;
  private final String text;
  private final transient @Nullable Place place;

  public Mistake(Message message, Object... details) {
    this(message.tag(), message.format(details), null);
  }

  private Mistake(Tag tag, String text, @Nullable Place place) {
    super(text, null, false, false);
    this.tag = tag;
    this.text = text;
    this.place = place;
  }

  /** The same mistake at a place, unless it already has a more exact one. */
  public Mistake at(Place where) {
    return place == null ? new Mistake(tag, text, where) : this;
  }

  public Problem problem(Place fallback) {
    Place where = place == null ? fallback : place;
    return new Problem(tag, text, where, where);
  }
}
