# A MaxNet (figure 8.14): of the scores given at tick 0, only the highest survives.
circuit maxnet(n = 4, eps = 1 / (n + 1)) {
  meta model = "maxnet"
  input x[n] real
  output m

  cell m[n] ramp
  cell total linear    # one shared sum, so that equal scores are rounded in the same way

  x -> m each
  m -> total
  total -> m weight -eps
  m -> m each weight 1 + eps delay 2    # so a step takes two ticks

  test "the last score wins in five steps" lag 11 {
    x: [[0.2, 0.4, 0.6, 0.8]]
    m: [[0, 0, 0, 0.420864]]
  }
  test "equal leaders fade together" with n = 3 lag 3 {
    x: [[0.5, 0.5, 0.1]]
    m: [[0.35, 0.35, 0], [0, 0, 0], [0.2625, 0.2625, 0]]
  }
}
