# Fires, two ticks late, when an odd number of n inputs do.
circuit parity(n = 4) {
  input a[n]
  output y
  cell more_than[n] threshold [k + 1 for k in range(n)]
  cell y threshold 1

  a -> more_than all
  more_than -> y weights [(-1) ** k for k in range(n)]    # +1 - 1 + 1 ... ends on 1 if odd

  test "of four" lag 2 { a: (range(16)); y: 0110 1001 1001 0110 }
}
