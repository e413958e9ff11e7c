package dev.lockstep.kernels.internal.probe;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.internal.outline.Outline.Phase;
import dev.lockstep.kernels.internal.probe.Finding.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** How values flowed through a step, and which of them were not finite. */
final class Trail {
  /** The outline's field for the check of AdamW's decay; no user's field has a space. */
  private static final String DECAY = "weight decay";

  private final List<Site> sites = new ArrayList<>();
  private final Map<Buffer, Site> contents = new HashMap<>();
  private final List<Site> tallies = new ArrayList<>();
  private final Map<String, Site> gradients = new LinkedHashMap<>();

  Site add(Phase phase, String operation, String field, boolean batched, List<Site> sources) {
    Site site = new Site(sites.size(), phase, operation, field, batched, sources);
    sites.add(site);
    return site;
  }

  /** What the step last wrote to each of these; inputs and weights it never wrote. */
  List<Site> contentsOf(Buffer... buffers) {
    return Stream.of(buffers).map(contents::get).filter(Objects::nonNull).toList();
  }

  void stored(Site site, Buffer buffer) {
    contents.put(buffer, site);
  }

  void tallied(Site site) {
    tallies.add(site);
  }

  void completed(Buffer gradient) {
    contentsOf(gradient).forEach(site -> gradients.put(gradient.name(), site));
  }

  /** Takes over what another thread saw of the same step. */
  Trail include(Trail other) {
    sites.forEach(site -> site.include(other.sites.get(site.index)));
    return this;
  }

  /**
   * The earliest origin from which an unbroken chain of faulty values leads to a loss, a metric or
   * a weight's gradient. A NaN that leads nowhere, as in a branch that is not taken, is harmless.
   */
  Optional<Finding> origin() {
    int[] origins = new int[sites.size()];
    Site[] causes = new Site[sites.size()];
    Comparator<Site> earliest = Comparator.comparingInt(site -> origins[site.index]);
    for (Site site : sites) {
      Site cause = site.sources.stream().filter(Site::isFaulty).min(earliest).orElse(site);
      causes[site.index] = cause;
      origins[site.index] = cause.equals(site) ? site.index : origins[cause.index];
    }
    return Stream.concat(tallies.stream(), gradients.values().stream())
        .filter(Site::isFaulty)
        .min(earliest)
        .map(end -> describe(sites.get(origins[end.index]), end, causes));
  }

  private static Finding describe(Site origin, Site end, Site[] causes) {
    if (origin.field.equals(DECAY)) {
      return new Finding(Kind.DECAY, DECAY, "", "", 0, List.of());
    }
    String receiver = "";
    for (Site site = end; !site.equals(origin); site = causes[site.index]) {
      receiver = site.field.equals(origin.field) ? receiver : site.field;
    }
    Kind kind = origin.phase == Phase.FORWARD ? Kind.VALUE : Kind.GRADIENT;
    List<Integer> rows = rows(origin, origin.nonFinite);
    return new Finding(kind, origin.field, origin.operation, receiver, origin.largest, rows);
  }

  /** The weight with the largest gradient, if that overflows when multiplied by {@code gain}. */
  Optional<Finding> excessiveUpdate(float gain) {
    return gradients.entrySet().stream()
        .max(Comparator.comparingDouble(entry -> entry.getValue().largest))
        .filter(entry -> !Float.isFinite(entry.getValue().largest * gain))
        .map(
            entry ->
                new Finding(
                    Kind.UPDATE, entry.getKey(), "", "", entry.getValue().largest, List.of()));
  }

  /** Mixed precision keeps in 16 bits what enters or leaves a product or a convolution. */
  Optional<Finding> beyondFloat16() {
    return sites.stream()
        .filter(site -> site.operation.matches("(product|convolution).*"))
        .flatMap(site -> Stream.concat(site.sources.stream(), Stream.of(site)))
        .filter(site -> site.batched)
        .filter(site -> !site.beyondFloat16.isEmpty())
        .findFirst()
        .map(
            site ->
                new Finding(
                    Kind.FLOAT16,
                    site.field,
                    site.operation,
                    "",
                    site.largest,
                    rows(site, site.beyondFloat16)));
  }

  private static List<Integer> rows(Site site, BitSet marked) {
    return site.batched ? marked.stream().boxed().toList() : List.of();
  }
}
