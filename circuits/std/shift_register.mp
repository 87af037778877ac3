# A shift register: when shift is 1, d moves into q[0], and the other bits move up by one place.
# q changes two ticks late.
circuit shift_register(n = 4) {
  input d, shift
  output q
  cell moved[n] threshold 2
  cell kept[n], q[n]

  d -> moved[0]
  moved[0:n - 1], kept[0:n - 1] -> moved[1:n] each
  shift -> moved
  moved, kept -> kept, q each
  shift -| kept

  test "shifts only when told to" lag 2 {
    d:     1011 11
    shift: 1101 11
    q:     [0b1, 0b10, 0b10, 0b101, 0b1011, 0b0111, 0b0111]
  }
}
