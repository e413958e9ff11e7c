package demo;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;

/**
 * Writes {@code train} and {@code validation}, each with a folder of JPEG photos for each class.
 */
public final class PhotoData {
  private static final List<Fabric> CLASSES =
      List.of(Fabric.STRIPES, Fabric.CHECKS, Fabric.DOTS, Fabric.WAVES);

  private PhotoData() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: PhotoData FOLDER PHOTOS");
      System.exit(2);
    }
    write(Path.of(args[0]), Integer.parseInt(args[1]));
  }

  static void write(Path folder, int count) throws IOException {
    SplittableRandom random = new SplittableRandom(-1);
    for (int i = 0; i < count; i++) {
      Fabric fabric = CLASSES.get(i % CLASSES.size());
      Path part = folder.resolve(i % 5 == 0 ? "validation" : "train");
      Path home = Files.createDirectories(part.resolve(fabric.name().toLowerCase(Locale.ROOT)));
      ImageIO.write(photo(fabric, random), "jpg", home.resolve(i + ".jpg").toFile());
    }
  }

  private static BufferedImage photo(Fabric fabric, SplittableRandom random) {
    int side = random.nextInt(64, 128);
    float[] pixels = fabric.photograph(side, random);
    for (int i = 0; i < pixels.length; i++) {
      pixels[i] *= 255;
    }
    BufferedImage photo = new BufferedImage(side, side, BufferedImage.TYPE_INT_RGB);
    photo.getRaster().setPixels(0, 0, side, side, pixels);
    return photo;
  }
}
