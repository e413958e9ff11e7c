package dev.lockstep.kernels.internal.outline;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Histogram;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.Window;

/** Passes a step on to a device, and is told of each call that an {@link Outline} lists. */
public abstract class Relay implements Device {
  protected final Device device;

  protected Relay(Device device) {
    this.device = device;
  }

  /** The next call is about to start. */
  protected abstract void starting();

  /** An operation has computed {@code result}; one with a single operand gives it twice. */
  protected void computed(Buffer first, Buffer second, Buffer result) {}

  @Override
  public int rows() {
    return device.rows();
  }

  @Override
  public int examples() {
    return device.examples();
  }

  @Override
  public float learningRate() {
    return device.learningRate();
  }

  @Override
  public long updates() {
    return device.updates();
  }

  @Override
  public float lossScale() {
    return device.lossScale();
  }

  @Override
  public Tile tile(long rows, long width) {
    starting();
    return device.tile(rows, width);
  }

  @Override
  public void multiply(Product product, Buffer input, Buffer kernel, Buffer output) {
    starting();
    device.multiply(product, input, kernel, output);
    computed(input, kernel, output);
  }

  @Override
  public void multiplyToInput(
      Product product, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    starting();
    device.multiplyToInput(product, outputGradient, kernel, gradient);
    computed(outputGradient, kernel, gradient);
  }

  @Override
  public void multiplyToKernel(
      Product product, Buffer input, Buffer outputGradient, Buffer gradient) {
    starting();
    device.multiplyToKernel(product, input, outputGradient, gradient);
    computed(input, outputGradient, gradient);
  }

  @Override
  public void convolve(Window window, Buffer input, Buffer kernel, Buffer output) {
    starting();
    device.convolve(window, input, kernel, output);
    computed(input, kernel, output);
  }

  @Override
  public void convolveToInput(
      Window window, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    starting();
    device.convolveToInput(window, outputGradient, kernel, gradient);
    computed(outputGradient, kernel, gradient);
  }

  @Override
  public void convolveToKernel(
      Window window, Buffer input, Buffer outputGradient, Buffer gradient) {
    starting();
    device.convolveToKernel(window, input, outputGradient, gradient);
    computed(input, outputGradient, gradient);
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output) {
    starting();
    device.maxPool(window, input, output);
    computed(input, input, output);
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output, Buffer winners) {
    starting();
    device.maxPool(window, input, output, winners);
    computed(input, input, output);
  }

  @Override
  public void maxPoolToInput(
      Window window, Buffer outputGradient, Buffer winners, Buffer gradient) {
    starting();
    device.maxPoolToInput(window, outputGradient, winners, gradient);
    computed(outputGradient, outputGradient, gradient);
  }

  @Override
  public void averagePool(Window window, Buffer input, Buffer output) {
    starting();
    device.averagePool(window, input, output);
    computed(input, input, output);
  }

  @Override
  public void averagePoolToInput(Window window, Buffer outputGradient, Buffer gradient) {
    starting();
    device.averagePoolToInput(window, outputGradient, gradient);
    computed(outputGradient, outputGradient, gradient);
  }

  @Override
  public void sum(long repeat, long inner, Buffer input, Buffer output) {
    starting();
    device.sum(repeat, inner, input, output);
    computed(input, input, output);
  }

  @Override
  public void max(long repeat, long inner, Buffer input, Buffer output) {
    starting();
    device.max(repeat, inner, input, output);
    computed(input, input, output);
  }

  @Override
  public void insert(long column, long width, Buffer part, Buffer whole) {
    starting();
    device.insert(column, width, part, whole);
    computed(part, part, whole);
  }

  @Override
  public void extract(long column, long width, Buffer whole, Buffer part) {
    starting();
    device.extract(column, width, whole, part);
    computed(whole, whole, part);
  }

  @Override
  public void gather(long width, Buffer indices, Buffer table, Buffer output) {
    starting();
    device.gather(width, indices, table, output);
    computed(indices, table, output);
  }

  @Override
  public void gatherToKernel(long width, Buffer indices, Buffer outputGradient, Buffer gradient) {
    starting();
    device.gatherToKernel(width, indices, outputGradient, gradient);
    computed(indices, outputGradient, gradient);
  }

  @Override
  public void warp(long height, long width, Buffer images, Buffer motions, Buffer output) {
    starting();
    device.warp(height, width, images, motions, output);
    computed(images, motions, output);
  }

  @Override
  public void warpToInput(
      long height, long width, Buffer outputGradient, Buffer motions, Buffer gradient) {
    starting();
    device.warpToInput(height, width, outputGradient, motions, gradient);
    computed(outputGradient, motions, gradient);
  }

  @Override
  public void count(Histogram histogram, Buffer values) {
    starting();
    device.count(histogram, values);
  }

  @Override
  public void allReduce(Buffer input, Buffer output) {
    starting();
    device.allReduce(input, output);
    computed(input, input, output);
  }

  @Override
  public void exchange(Buffer gradient) {
    device.exchange(gradient);
  }

  @Override
  public void awaitExchange() {
    device.awaitExchange();
  }
}
