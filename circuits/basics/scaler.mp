# Divides by two (figure 8.5): r pulses one tick after every second pulse on s.
circuit scaler {
  input s
  output r = B

  cell A threshold 1    # remembers the first pulse
  cell B threshold 2    # fires on the second, and resets both
  cell C threshold 2    # catches a pulse that arrives during the reset

  s, A, C -> A, B
  s, B -> C
  B -| A, B

  test "halves a steady stream" lag 1 {
    s: 1111 1111
    r: 0101 0101
  }
  test "keeps count through a burst" lag 1 {
    s: 1101111
    r: 0100101
  }
}
