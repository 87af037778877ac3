# A clock: one pulse every k ticks, starting at the tick `first`.
circuit clock(k = 4, first = 0) {
  output pulse
  cell beat init 1
  beat -> beat delay k

  if first == 0 {
    pulse = beat
  } else {
    cell later
    beat -> later delay first
    pulse = later
  }

  test "every third tick" with k = 3 { pulse: 100 100 100 }
  test "starts late" with k = 3, first = 4 { pulse: 0000 100 100 }
}
