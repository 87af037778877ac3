# A chain of scalers: carry[i] pulses once for every 2**(i + 1) pulses.
import "scaler.mp"

circuit counter(bits = 4) {
  input pulse
  output carry[bits]
  part stage[bits] = scaler

  stage[0].s = pulse
  for i in range(bits) {
    carry[i] = stage[i].r
    if i > 0 { stage[i].s = stage[i - 1].r }
  }

  # Pulse number n comes at tick n - 1, and each stage takes one tick.
  test "each stage halves the one before" with bits = 3 {
    pulse:    1111 1111 1111 1111
    carry[0]: 0010 1010 1010 1010 100
    carry[1]: 0000 0100 0100 0100 010
    carry[2]: 0000 0000 0010 0000 001
  }
  test "the last stage fires for the sixteenth pulse" lag 4 {
    pulse:    [1 for t in range(32)]
    carry[3]: [t % 16 == 15 for t in range(32)]
  }
}
