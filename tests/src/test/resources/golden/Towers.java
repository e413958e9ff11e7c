@Mirrored
@AdamW
abstract class Towers {
  @Input(shape = 6) Tensor left;
  @Input(shape = 6) Tensor right;
  @Use Tower a = on(left);
  @Use Tower b = on(right);
  @Dense(units = 1) Tensor score = on(concat(a.out, b.out));

  @Label Tensor y;
  @Loss Tensor loss = meanSquaredError(y, score);
}

@Block
abstract class Tower {
  @Hyper static final int UNITS = 8;

  @Input Tensor tokens;
  @Embedding(vocabulary = 100, units = UNITS) Tensor vectors;
  @LayerNorm Tensor norm;
  @Dropout(0.1) Tensor thinned;
  @GlobalMaxPool Tensor out;
}
