# Von Neumann's way to keep a bit in unreliable cells. The bit is held by a bundle of n cells, and
# each of them errs with the chance p at every tick.

# Each output is the majority of three lines of the bundle. So a few wrong lines are outvoted.
# The three lines should be unrelated: n is a prime number, and the factors scatter them.
circuit restoring_organ(n = 101, p = 0.01) {
  input a[n]
  output y
  cell y[n] threshold 2 error p init 1

  for i in range(n) { a[(2 * i + 1) % n], a[(3 * i + 20) % n], a[(7 * i + 50) % n] -> y[i] }

  test "one wrong line is outvoted" with n = 11, p = 0 lag 1 {
    a: [0b11111111110, 0b00000100000]
    y: [0b11111111111, 0]
  }
}

# A bundle that passes through the organ at every tick, beside one in which each cell only copies
# itself. Both start with the bit 1. `restored` and `plain` are their shares of right lines.
circuit kept_bit(n = 101, p = 0.01) {
  output restored, plain
  part organ = restoring_organ(n, p)
  organ.a = organ.y

  cell copy[n] error p init 1
  copy -> copy each

  cell restored, plain linear init 1
  organ.y -> restored weight 1 / n
  copy -> plain weight 1 / n

  test "reliable cells keep the bit" with p = 0 { restored: [1, 1, 1]; plain: [1, 1, 1] }
}
