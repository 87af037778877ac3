# A two-bit memory (figure 8.3): r repeats s two ticks later.
circuit memory {
  input s
  output r = B

  cell A, B threshold 1
  s -> A -> B

  test "remembers the last two bits" {
    s: 1101 0011 00
    A: 0110 1001 10
    r: 0011 0100 11
  }
}
