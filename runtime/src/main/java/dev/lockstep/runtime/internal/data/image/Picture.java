package dev.lockstep.runtime.internal.data.image;

import static java.util.Objects.requireNonNull;

import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import org.jspecify.annotations.Nullable;

/**
 * A decoded image, upright. Pixels become RGBA from 0 to 255 only as they are asked for, since a
 * resize looks at few of them. Colour profiles are ignored, as TensorFlow and Pillow ignore them.
 */
final class Picture {
  /** What a raster's bands mean. */
  enum Colours {
    GREY,
    PALETTE,
    RGB,
    YCC,
    CMYK,
    INVERTED_CMYK,
    YCCK
  }

  private final Raster raster;
  private final Colours colours;
  private final @Nullable ColorModel model;
  private final int orientation;
  private final float[] samples;
  private final float[] maxima;

  /** A JPEG's raster has no colour model, and 8 bits in each band. */
  Picture(Raster raster, Colours colours, @Nullable ColorModel model, int orientation) {
    this.raster = raster;
    this.colours = colours;
    this.model = model;
    this.orientation = orientation;
    this.samples = new float[raster.getNumBands()];
    this.maxima = new float[samples.length];
    int type = raster.getDataBuffer().getDataType();
    for (int band = 0; band < samples.length; band++) {
      int bits =
          model == null || band >= model.getNumComponents() ? 8 : model.getComponentSize(band);
      boolean fraction = type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_DOUBLE;
      maxima[band] = fraction ? 1 : (float) ((1L << bits) - 1);
    }
  }

  int width() {
    return isTurned() ? raster.getHeight() : raster.getWidth();
  }

  int height() {
    return isTurned() ? raster.getWidth() : raster.getHeight();
  }

  private boolean isTurned() {
    return orientation > 4;
  }

  /** Sets the first {@code channels} of four values to a pixel's grey, RGB or RGBA. */
  void pixel(int x, int y, int channels, float[] into) {
    int column = isTurned() ? y : x;
    int row = isTurned() ? x : y;
    boolean mirrored = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    boolean flipped = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    raster.getPixel(
        raster.getMinX() + (mirrored ? raster.getWidth() - 1 - column : column),
        raster.getMinY() + (flipped ? raster.getHeight() - 1 - row : row),
        samples);
    toRgba(into);
    if (channels == 1 && (into[0] != into[1] || into[1] != into[2])) {
      into[0] = (float) Math.floor((299.0 * into[0] + 587.0 * into[1] + 114.0 * into[2]) / 1000);
    }
  }

  private void toRgba(float[] rgba) {
    rgba[3] = 255;
    if (colours == Colours.PALETTE) {
      int argb = requireNonNull(model).getRGB((int) samples[0]);
      set(rgba, argb >> 16 & 0xFF, argb >> 8 & 0xFF, argb & 0xFF);
      rgba[3] = samples.length > 1 ? samples[1] : argb >>> 24;
      return;
    }
    for (int band = 0; band < samples.length; band++) {
      samples[band] = (float) (samples[band] * 255.0 / maxima[band]);
    }
    if (model != null && model.hasAlpha()) {
      rgba[3] = samples[model.getNumColorComponents()];
    }
    switch (colours) {
      case GREY, PALETTE -> set(rgba, samples[0], samples[0], samples[0]);
      case RGB -> set(rgba, samples[0], samples[1], samples[2]);
      case YCC -> fromYcc(rgba);
      case CMYK ->
          darken(rgba, 255 - samples[0], 255 - samples[1], 255 - samples[2], 255 - samples[3]);
      case INVERTED_CMYK -> darken(rgba, samples[0], samples[1], samples[2], samples[3]);
      case YCCK -> {
        fromYcc(rgba);
        darken(rgba, 255 - rgba[0], 255 - rgba[1], 255 - rgba[2], samples[3]);
      }
    }
  }

  private void fromYcc(float[] rgba) {
    float luma = samples[0];
    float blue = samples[1] - 128;
    float red = samples[2] - 128;
    set(
        rgba,
        toByte(luma + 1.402f * red),
        toByte(luma - 0.34414f * blue - 0.71414f * red),
        toByte(luma + 1.772f * blue));
  }

  private static void darken(float[] rgba, float red, float green, float blue, float light) {
    set(rgba, toByte(red * light / 255), toByte(green * light / 255), toByte(blue * light / 255));
  }

  private static float toByte(float value) {
    return Math.max(0, Math.min(255, Math.round(value)));
  }

  private static void set(float[] rgba, float red, float green, float blue) {
    rgba[0] = red;
    rgba[1] = green;
    rgba[2] = blue;
  }
}
