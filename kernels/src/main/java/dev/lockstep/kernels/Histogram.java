package dev.lockstep.kernels;

import java.util.function.ToDoubleFunction;

/** A run of tallies that count examples' values, and the metrics that follow from such counts. */
public record Histogram(int first, int bins) {
  /** The area under the ROC curve by trapezoids, from the binned scores of true and false cells. */
  public static ToDoubleFunction<double[]> areaUnderCurve(
      Histogram positives, Histogram negatives) {
    return totals -> {
      double area = 0;
      double positivesAbove = 0;
      double allNegatives = 0;
      for (int bin = positives.bins - 1; bin >= 0; bin--) {
        double positive = totals[positives.first + bin];
        double negative = totals[negatives.first + bin];
        area += negative * (positivesAbove + positive / 2);
        positivesAbove += positive;
        allNegatives += negative;
      }
      return area == 0 ? 0 : area / (positivesAbove * allNegatives);
    };
  }

  /**
   * The mean intersection over union of the classes that occur.
   *
   * @param mentions how often each class was the true one, plus how often it was predicted
   */
  public static ToDoubleFunction<double[]> meanIoU(Histogram hits, Histogram mentions) {
    return totals -> {
      double sum = 0;
      int classes = 0;
      for (int bin = 0; bin < hits.bins; bin++) {
        double intersection = totals[hits.first + bin];
        double union = totals[mentions.first + bin] - intersection;
        if (union > 0) {
          sum += intersection / union;
          classes++;
        }
      }
      return classes == 0 ? 0 : sum / classes;
    };
  }
}
