# Divides by n with a single cell: its potential counts the pulses, and firing clears the count.
circuit scaler(n = 2) {
  input s
  output r

  cell r integrate threshold n

  s -> r

  test "keeps count through a burst" lag 1 {
    s: 1101111
    r: 0100101
  }
  test "divides by three" with n = 3 lag 1 {
    s:   1101 1110
    r:   0001 0010
    r.v: [1, 2, 2, 0, 1, 2, 0, 0]
  }
}
