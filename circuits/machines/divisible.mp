# Accepts the binary numbers that are divisible by k. It reads the highest bit first.
fsm divisible(k = 3) {
  symbols 0, 1
  start rest[0]
  accept rest[0]

  for r in range(k) {
    rest[r] -> rest[2 * r % k] on 0
    rest[r] -> rest[(2 * r + 1) % k] on 1
  }

  # The answer for the first n bits comes at tick n + 1. Here the numbers are 0, 1, 3, 6 and 13.
  test "by three" lag 1 {
    word:    1101
    accept: 10110
  }
  test "by five" with k = 5 lag 1 {
    word:    1010
    accept: 10011
  }
}
