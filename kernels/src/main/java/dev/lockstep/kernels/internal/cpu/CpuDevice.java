package dev.lockstep.kernels.internal.cpu;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.Histogram;
import dev.lockstep.kernels.Product;
import dev.lockstep.kernels.Tile;
import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.internal.collective.Backlog;

/** One thread's part of each operation. Every one ends with the team meeting. */
final class CpuDevice implements Device, AutoCloseable {
  private final Worker worker;
  private final Ledger ledger;
  private final Operations operations;
  private final CpuTile tile;
  private final Products products;
  private final Windows windows;
  private final Reductions reductions;
  private final Columns columns;
  private final Lookups lookups;
  private final Warps warps;
  private final Exchange exchange;

  CpuDevice(Worker worker, Ledger ledger, Backlog gradients) {
    this.operations = new Operations();
    this.worker = worker;
    this.ledger = ledger;
    this.tile = new CpuTile(worker);
    Partials partials = new Partials(worker, tile);
    this.products = new Products(worker, operations, partials);
    this.windows = new Windows(worker, operations, partials);
    this.reductions = new Reductions(worker, tile);
    this.columns = new Columns(worker, operations);
    this.lookups = new Lookups(worker, tile);
    this.warps = new Warps(worker, tile);
    this.exchange = new Exchange(worker, gradients);
  }

  Worker worker() {
    return worker;
  }

  @Override
  public int rows() {
    return worker.rows();
  }

  @Override
  public int examples() {
    return worker.job.examples;
  }

  @Override
  public float learningRate() {
    return worker.job.learningRate;
  }

  @Override
  public long updates() {
    return worker.job.updates;
  }

  @Override
  public float lossScale() {
    return 1;
  }

  @Override
  public Tile tile(long rows, long width) {
    return tile.start(rows, width);
  }

  @Override
  public void multiply(Product product, Buffer input, Buffer kernel, Buffer output) {
    products.multiply(Products.Form.FORWARD, product, input, kernel, output);
  }

  @Override
  public void multiplyToInput(
      Product product, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    products.multiply(Products.Form.TO_INPUT, product, outputGradient, kernel, gradient);
  }

  @Override
  public void multiplyToKernel(
      Product product, Buffer input, Buffer outputGradient, Buffer gradient) {
    products.multiply(Products.Form.TO_KERNEL, product, input, outputGradient, gradient);
  }

  @Override
  public void convolve(Window window, Buffer input, Buffer kernel, Buffer output) {
    windows.slide(Windows.Form.CONVOLVE, window, input, kernel, output);
  }

  @Override
  public void convolveToInput(
      Window window, Buffer outputGradient, Buffer kernel, Buffer gradient) {
    windows.slide(Windows.Form.CONVOLVE_TO_INPUT, window, outputGradient, kernel, gradient);
  }

  @Override
  public void convolveToKernel(
      Window window, Buffer input, Buffer outputGradient, Buffer gradient) {
    windows.convolveToKernel(window, input, outputGradient, gradient);
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output) {
    windows.slide(Windows.Form.MAX, window, input, output, output);
  }

  @Override
  public void maxPool(Window window, Buffer input, Buffer output, Buffer winners) {
    windows.slide(Windows.Form.MAX_WITH_WINNERS, window, input, output, winners);
  }

  @Override
  public void maxPoolToInput(
      Window window, Buffer outputGradient, Buffer winners, Buffer gradient) {
    windows.slide(Windows.Form.MAX_TO_INPUT, window, outputGradient, winners, gradient);
  }

  @Override
  public void averagePool(Window window, Buffer input, Buffer output) {
    windows.slide(Windows.Form.AVERAGE, window, input, output, output);
  }

  @Override
  public void averagePoolToInput(Window window, Buffer outputGradient, Buffer gradient) {
    windows.slide(Windows.Form.AVERAGE_TO_INPUT, window, outputGradient, gradient, gradient);
  }

  @Override
  public void sum(long repeat, long inner, Buffer input, Buffer output) {
    reductions.reduce(false, repeat, Math.toIntExact(inner), input, output);
  }

  @Override
  public void max(long repeat, long inner, Buffer input, Buffer output) {
    reductions.reduce(true, repeat, Math.toIntExact(inner), input, output);
  }

  @Override
  public void insert(long column, long width, Buffer part, Buffer whole) {
    columns.copy(Columns.Form.INSERT, column, width, part, whole);
  }

  @Override
  public void extract(long column, long width, Buffer whole, Buffer part) {
    columns.copy(Columns.Form.EXTRACT, column, width, part, whole);
  }

  @Override
  public void gather(long width, Buffer indices, Buffer table, Buffer output) {
    lookups.gather(Math.toIntExact(width), indices, table, output);
  }

  @Override
  public void gatherToKernel(long width, Buffer indices, Buffer outputGradient, Buffer gradient) {
    lookups.scatter(Math.toIntExact(width), indices, outputGradient, gradient);
  }

  @Override
  public void warp(long height, long width, Buffer images, Buffer motions, Buffer output) {
    warps.run(true, Math.toIntExact(height), Math.toIntExact(width), images, motions, output);
  }

  @Override
  public void warpToInput(
      long height, long width, Buffer outputGradient, Buffer motions, Buffer gradient) {
    warps.run(
        false, Math.toIntExact(height), Math.toIntExact(width), outputGradient, motions, gradient);
  }

  @Override
  public void count(Histogram histogram, Buffer values) {
    lookups.count(histogram, values);
  }

  @Override
  public void allReduce(Buffer input, Buffer output) {
    if (input.offset() != output.offset()) {
      Tile copy = tile(input.elements(), 1);
      float[] lane = copy.lane(0);
      while (copy.next()) {
        copy.load(input, lane);
        copy.store(lane, output);
      }
    }
    exchange.allReduce(output);
  }

  @Override
  public void exchange(Buffer gradient) {
    exchange.add(gradient);
  }

  @Override
  public void awaitExchange() {
    exchange.finish();
  }

  @Override
  public boolean isFinite(Buffer gradients) {
    return ledger.judge(worker, gradients, tile);
  }

  @Override
  public void close() {
    operations.close();
    worker.partial.close();
    worker.subnormals.close();
  }
}
