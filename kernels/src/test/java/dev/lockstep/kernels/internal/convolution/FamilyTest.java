package dev.lockstep.kernels.internal.convolution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.kernels.Window;
import dev.lockstep.kernels.Window.Axis;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FamilyTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // layer, axes, side, channels, filters, groups, kernel, stride, dilation, family
    "ResNet's stem,         2,  224,    3,   64,   1, 7, 2,   1, STRIDED",
    "ResNet's block,        2,   56,   64,   64,   1, 3, 1,   1, PLAIN",
    "ResNet's bottleneck,   2,    7, 2048,  512,   1, 1, 1,   1, PLAIN",
    "ResNet's shortcut,     2,   14, 1024, 2048,   1, 1, 2,   1, SHORTCUT",
    "ResNet on 32 pixels,   2,    4,  128,  256,   1, 3, 2,   1, STRIDED",
    "ResNeXt's block,       2,   56,  256,  256,  32, 3, 2,   1, GROUPED",
    "MobileNet's block,     2,  112,   96,   96,  96, 3, 2,   1, DEPTHWISE",
    "MobileNet on 96 pixels, 2,   6,  288,  288, 288, 5, 2,   1, DEPTHWISE",
    "DeepLab's block,       2,   33,  960,  960, 960, 3, 1,   2, DEPTHWISE",
    "WaveNet's block,       1, 4000,   32,   64,   1, 2, 1, 512, DILATED",
    "V-Net's descent,       3,   64,   16,   32,   1, 2, 2,   1, STRIDED"
  })
  void ordinaryLayersStayWithOneDnn(
      String layer,
      int axes,
      int side,
      int channels,
      int filters,
      int groups,
      int kernel,
      int stride,
      int dilation,
      Family family) {
    Axis axis = Cases.same(side, kernel, stride, dilation);
    assertThat(Family.of(new Window(channels, filters, groups, Collections.nCopies(axes, axis))))
        .contains(family);
  }
}
