package dev.lockstep.kernels.internal.outline;

import dev.lockstep.kernels.Buffer;
import dev.lockstep.kernels.Device;
import dev.lockstep.kernels.internal.replicas.Timeline;

/** Times a device that has done its work when a call returns. A call lasts until the next. */
public final class TimedDevice extends Relay {
  private final Timeline timeline;
  private int calls;

  public TimedDevice(Device device, Timeline timeline) {
    super(device);
    this.timeline = timeline;
  }

  /** Starts a step, and with it the copying of its batch, if the timeline asks for that step. */
  public boolean start() {
    if (timeline.isRequested()) {
      calls = 0;
      begin(Timeline.COPY);
    }
    return timeline.isRequested();
  }

  public void stop() {
    timeline.end(System.nanoTime());
  }

  @Override
  protected void starting() {
    begin(calls++);
  }

  @Override
  public void allReduce(Buffer input, Buffer output) {
    calls++;
    begin(Timeline.EXCHANGE);
    device.allReduce(input, output);
  }

  @Override
  public void exchange(Buffer gradient) {
    begin(Timeline.EXCHANGE);
    device.exchange(gradient);
  }

  @Override
  public void awaitExchange() {
    begin(Timeline.EXCHANGE);
    device.awaitExchange();
  }

  @Override
  public boolean isFinite(Buffer gradients) {
    begin(Timeline.VERDICT);
    return device.isFinite(gradients);
  }

  private void begin(int label) {
    timeline.begin(label, System.nanoTime());
  }
}
