# A first attempt to divide by two (figure 8.4). It loses a pulse if pulses come too quickly.
circuit lossy_scaler {
  input s
  output r = B

  cell A threshold 1    # remembers the first pulse
  cell B threshold 2    # fires on the second, and resets both

  s, A -> A, B
  B -| A, B

  test "halves pulses that come slowly" {
    s: 1010 1010 0
    r: 0001 0001 0
  }
  test "loses the pulse that arrives while B fires" lag 1 {
    s: 1111
    r: 0100             # 0101 would be right
  }
  test "falls behind after a burst" lag 1 {
    s: 1101111
    r: 0100100
  }
}
