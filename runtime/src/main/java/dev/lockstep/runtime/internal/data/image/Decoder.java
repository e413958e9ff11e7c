package dev.lockstep.runtime.internal.data.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.twelvemonkeys.imageio.plugins.jpeg.JPEGImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.tiff.BigTIFFImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.webp.WebPImageReaderSpi;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import dev.lockstep.runtime.internal.data.BadDataException;
import dev.lockstep.runtime.internal.data.Limits;
import dev.lockstep.runtime.internal.data.Words;
import dev.lockstep.runtime.internal.data.image.Picture.Colours;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.spi.IIORegistry;
import javax.imageio.spi.ImageReaderSpi;
import javax.imageio.stream.ImageInputStream;

/**
 * Turns image files into inputs, on any number of threads, as many at once as the heap can hold.
 */
final class Decoder {
  private static final int MAX_FILE_BYTES = 1 << 30;

  /** Decoders only warn of these, and paint the rest of the image grey. */
  private static final Pattern SERIOUS = Pattern.compile("(?i)truncated|premature end|bad huffman");

  private final Resize resize;
  private final ImageReaderSpi jpeg = new JPEGImageReaderSpi();
  private final int budget = (int) Math.min(1 << 20, Runtime.getRuntime().maxMemory() >> 21);
  private final Semaphore mebibytes = new Semaphore(budget, /* fair= */ true);

  Decoder(Resize resize) {
    this.resize = resize;
    // This is how the reader finds the JDK's, to which it delegates.
    synchronized (Decoder.class) {
      jpeg.onRegistration(IIORegistry.getDefaultInstance(), ImageReaderSpi.class);
    }
  }

  void read(Path path, float[] into, int at) {
    try {
      byte[] file = readFile(path);
      ImageKind kind = ImageKind.of(file).orElseThrow(() -> notAnImage(path, file));
      decode(path, kind, file, into, at);
    } catch (OutOfMemoryError e) {
      String limit = Words.grouped(Runtime.getRuntime().maxMemory() >> 20);
      throw BadDataException.fatal(
          path
              + ": this image does not fit a Java heap of "
              + limit
              + " MiB; raise that with java -Xmx");
    }
  }

  private void decode(Path path, ImageKind kind, byte[] file, float[] into, int at) {
    ImageReader reader = null;
    int held = 0;
    try (ImageInputStream in = new ByteArrayImageInputStream(file)) {
      // The WebP decoder would make up what is missing.
      if (kind == ImageKind.WEBP
          && ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(4) > file.length - 8) {
        throw new EOFException();
      }
      reader = newReader(kind, file);
      List<String> warnings = new ArrayList<>();
      reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
      reader.setInput(
          in, /* seekForwardOnly= */ false, /* ignoreMetadata= */ kind != ImageKind.PNG);
      held = reserve(path, reader.getWidth(0), reader.getHeight(0));
      Picture picture =
          kind == ImageKind.JPEG ? readJpeg(reader, file) : readImage(reader, kind, file);
      for (String warning : warnings) {
        if (SERIOUS.matcher(warning).find()) {
          throw new IOException(warning);
        }
      }
      resize.apply(picture, into, at);
    } catch (BadDataException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // The decoders meet damage with exceptions of every kind.
      String reason = e.getMessage() == null ? "" : " (" + Words.printable(e.getMessage()) + ")";
      throw new BadDataException(
          path + ": the " + kind + " image is damaged or cut short" + reason, e);
    } finally {
      mebibytes.release(held);
      if (reader != null) {
        reader.dispose();
      }
    }
  }

  private int reserve(Path path, int width, int height) {
    long pixels = (long) width * height;
    if (pixels > Limits.IMAGE_PIXELS) {
      throw BadDataException.at(
          path,
          "it has "
              + width
              + " x "
              + height
              + " pixels; the limit is "
              + Words.grouped(Limits.IMAGE_PIXELS));
    }
    int needed = (int) Math.max(1, Math.min(budget, (Long.BYTES * pixels) >> 20));
    mebibytes.acquireUninterruptibly(needed);
    return needed;
  }

  /**
   * Readers are named, not looked up, so that no other plug-in on the class path changes a pixel.
   */
  private ImageReader newReader(ImageKind kind, byte[] file) throws IOException {
    return switch (kind) {
      case JPEG -> jpeg.createReaderInstance();
      case WEBP -> new WebPImageReaderSpi().createReaderInstance();
      case TIFF ->
          (file[2] + file[3] == '+' ? new BigTIFFImageReaderSpi() : new TIFFImageReaderSpi())
              .createReaderInstance();
      case PNG, GIF, BMP -> builtIn(kind);
    };
  }

  private static ImageReader builtIn(ImageKind kind) {
    Iterator<ImageReader> readers = ImageIO.getImageReadersByFormatName(kind.name());
    ImageReader reader = readers.next();
    while (reader.getClass().getModule() != ImageIO.class.getModule()) {
      reader = readers.next();
    }
    return reader;
  }

  private static Picture readJpeg(ImageReader reader, byte[] file) throws IOException {
    Raster raster = reader.readRaster(0, null);
    int transform = Tags.adobeTransform(file);
    Colours colours =
        switch (raster.getNumBands()) {
          case 3 -> transform == 0 ? Colours.RGB : Colours.YCC;
          case 4 -> transform == 2 ? Colours.YCCK : Colours.INVERTED_CMYK;
          default -> Colours.GREY;
        };
    return new Picture(raster, colours, null, Tags.orientation(ImageKind.JPEG, file));
  }

  private static Picture readImage(ImageReader reader, ImageKind kind, byte[] file)
      throws IOException {
    ImageReadParam raw = reader.getDefaultReadParam();
    if (kind == ImageKind.TIFF) {
      raw.setDestinationType(reader.getRawImageType(0));
    }
    BufferedImage image = reader.read(0, raw);
    image.coerceData(/* isAlphaPremultiplied= */ false);
    ColorModel model = image.getColorModel();
    Colours colours =
        switch (model instanceof IndexColorModel ? 0 : model.getNumColorComponents()) {
          case 0 -> Colours.PALETTE;
          case 3 -> Colours.RGB;
          case 4 -> Colours.CMYK;
          default -> Colours.GREY;
        };
    return new Picture(image.getRaster(), colours, model, Tags.orientation(kind, file));
  }

  private static byte[] readFile(Path path) {
    try {
      if (Files.size(path) > MAX_FILE_BYTES) {
        throw BadDataException.at(path, "an image file may take at most 1 GiB");
      }
      return Files.readAllBytes(path);
    } catch (IOException e) {
      throw BadDataException.unreadable(path, e);
    }
  }

  private static BadDataException notAnImage(Path path, byte[] file) {
    boolean heif = file.length > 8 && new String(file, 4, 4, ISO_8859_1).equals("ftyp");
    String remedy = heif ? "; convert HEIC and AVIF photos to JPEG" : "";
    return BadDataException.at(
        path,
        file.length == 0
            ? "the file is empty"
            : "not a JPEG, PNG, BMP, GIF, TIFF or WebP image" + remedy);
  }
}
