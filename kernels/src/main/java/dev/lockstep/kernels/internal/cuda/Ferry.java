package dev.lockstep.kernels.internal.cuda;

import dev.lockstep.kernels.internal.cuda.driver.Context;
import dev.lockstep.kernels.internal.cuda.driver.Event;
import dev.lockstep.kernels.internal.cuda.driver.Pinned;
import dev.lockstep.kernels.internal.cuda.driver.Queue;
import java.util.Arrays;

/** Copies between arrays and a GPU, after all that is in line, and waits for the copy. */
final class Ferry {
  private static final int CHUNK = 1 << 20;

  private final Queue queue;
  private final Runnable watch;
  private final Pinned deck;
  private final Event landed;

  Ferry(Context context, Queue queue, Runnable watch) {
    this.queue = queue;
    this.watch = watch;
    this.deck = context.pin((long) CHUNK * Float.BYTES);
    this.landed = context.event();
  }

  void write(long address, float[] values) {
    for (long done = 0; done < values.length; done += CHUNK) {
      int count = (int) Math.min(CHUNK, values.length - done);
      deck.write(0, values, (int) done, count);
      queue.upload(deck, address + done * Float.BYTES, (long) count * Float.BYTES);
      await();
    }
  }

  void write(long address, double[] values) {
    for (int i = 0; i < values.length; i++) {
      deck.setWord(i, Double.doubleToRawLongBits(values[i]));
    }
    queue.upload(deck, address, (long) values.length * Double.BYTES);
    await();
  }

  void read(long address, float[] into, int at, int length) {
    for (long done = 0; done < length; done += CHUNK) {
      int count = (int) Math.min(CHUNK, length - done);
      queue.download(address + done * Float.BYTES, deck, (long) count * Float.BYTES);
      await();
      deck.read(0, into, (int) (at + done), count);
    }
  }

  void read(long address, double[] into) {
    queue.download(address, deck, (long) into.length * Double.BYTES);
    await();
    Arrays.setAll(into, i -> Double.longBitsToDouble(deck.word(i)));
  }

  void writeWord(long address, long word) {
    deck.setWord(0, word);
    queue.upload(deck, address, Long.BYTES);
    await();
  }

  long readWord(long address) {
    queue.download(address, deck, Long.BYTES);
    await();
    return deck.word(0);
  }

  /** Waits for all that is in line. */
  void await() {
    queue.mark(landed);
    landed.await(watch);
  }
}
