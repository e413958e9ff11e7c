package dev.lockstep.kernels.internal.cuda.machine;

import dev.lockstep.kernels.internal.failure.DeviceException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The GPUs that can train, on a machine that has all the libraries which one of them needs.
 *
 * @param defects why each of the other GPUs cannot
 */
public record Survey(Installation installation, List<Card> usable, List<String> defects) {
  /**
   * Loads the libraries, and opens no GPU.
   *
   * @throws DeviceException if no GPU can train
   */
  public static Survey of(Installation installation) {
    installation.require(Library.DRIVER);
    List<Card> cards = Card.visible();
    if (cards.isEmpty()) {
      throw new DeviceException(
          "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    }
    Stream.of(Library.NVRTC, Library.CUBLAS, Library.CUDNN).forEach(installation::require);
    List<Card> usable = cards.stream().filter(card -> card.defect().isEmpty()).toList();
    List<String> defects = cards.stream().flatMap(card -> card.defect().stream()).toList();
    if (usable.isEmpty()) {
      throw new DeviceException(String.join("; ", defects));
    }
    return new Survey(installation, usable, defects);
  }

  /** Loads NCCL, or tells why it cannot be used. */
  public Optional<String> whyNoLink() {
    try {
      installation.require(Library.NCCL);
    } catch (DeviceException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
    return hasLiveInterface()
        ? Optional.empty()
        : Optional.of(
            "NCCL needs a network interface even within one machine, and none is up;"
                + " 'ip link set lo up' is enough");
  }

  private static boolean hasLiveInterface() {
    try {
      for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
        if (each.isUp()) {
          return true;
        }
      }
      return false;
    } catch (SocketException noneHasAnAddress) {
      return false;
    }
  }
}
