# Adders: one bit, bit-serial, and two parallel designs that take new numbers at every tick.

# carry comes one tick late, and sum two.
circuit full_adder {
  input a, b, c
  output sum, carry
  cell carry threshold 2
  cell sum threshold 1

  a, b, c -> carry
  a, b, c -> sum delay 2
  carry -> sum weight -2

  test "truth table" {
    a:     0000 1111
    b:     0011 0011
    c:     0101 0101
    carry: 0 0001 0111
    sum:   00 0110 1001
  }
}

# Adds two streams, lowest bit first. The sum comes two ticks late.
circuit serial_adder {
  input a, b
  output sum = stage.sum
  part stage = full_adder
  stage.a = a;  stage.b = b;  stage.c = stage.carry

  test "7 + 3 = 10" lag 2 { a: 1110; b: 1100; sum: 0101 }
}

# The carry takes a tick for each bit, so the sum comes n + 1 ticks late. Weights stay small.
circuit ripple_adder(n = 4) {
  input a[n], b[n]
  output sum
  cell carry[n] threshold 2
  cell sum[n + 1]

  for i in range(n) {
    a[i], b[i] -> carry[i] delay i + 1
    a[i], b[i] -> sum[i] delay n + 1
    carry[i] -> sum[i] weight -2 delay n - i
    carry[i] -> sum[i + 1] delay n - i
    if i > 0 { carry[i - 1] -> carry[i] }
  }

  test "adds" lag 5 { a: [5, 9, 15]; b: [7, 9, 15]; sum: [12, 18, 30] }
}

# Each carry weighs all the bits below it at once, so the sum comes two ticks late at any width.
circuit adder(n = 4) {
  input a[n], b[n]
  output sum
  cell carry[n] threshold [2 ** (i + 1) for i in range(n)]
  cell sum[n + 1]

  let low_bits = [[2 ** j * (j <= i) for j in range(n)] for i in range(n)]
  a -> carry weights low_bits
  b -> carry weights low_bits
  a, b -> sum[0:n] each delay 2
  carry -> sum[0:n] each weight -2
  carry -> sum[1:n + 1] each

  test "adds" lag 2 { a: [5, 9, 15]; b: [7, 9, 15]; sum: [12, 18, 30] }
  test "carries through 64 bits" with n = 64 lag 2 { a: [2 ** 64 - 1]; b: [1]; sum: [2 ** 64] }
}
