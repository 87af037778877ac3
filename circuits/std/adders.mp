# Adders: one bit, bit-serial, and parallel, with a carry in or with subtraction.

# Adds three bits. The carry comes one tick late, and the sum comes two ticks late.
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

# Adds two numbers that arrive one bit at a time, lowest bit first. The sum comes two ticks late.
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

# Computes a + b + c, two ticks late. It is like adder (below), with c as one more bit of weight 1.
circuit adder_with_carry(n = 4) {
  input a[n], b[n], c
  output sum
  cell carry[n] threshold [2 ** (i + 1) for i in range(n)]
  cell sum[n + 1]

  let low_bits = [[2 ** j * (j <= i) for j in range(n)] for i in range(n)]
  a -> carry weights low_bits
  b -> carry weights low_bits
  c -> carry
  a, b -> sum[0:n] each delay 2
  c -> sum[0] delay 2
  carry -> sum[0:n] each weight -2
  carry -> sum[1:n + 1] each

  test "adds" lag 2 { a: [5, 5, 15, 0]; b: [7, 7, 15, 0]; c: 0111; sum: [12, 13, 31, 1] }
}

# a + b, or a - b while subtract is 1, two ticks late. sum[n] is the carry, or the borrow: a < b.
circuit adder_subtractor(n = 4) {
  input a[n], b[n], subtract
  output sum
  cell carry[n] threshold [2 ** (i + 1) for i in range(n)]
  cell borrow[n] threshold [2 ** (i + 1) + 1 for i in range(n)]    # cannot fire unless subtract is 1
  cell minus[n] threshold 2
  cell sum[n + 1]

  let low_bits = [[2 ** j * (j <= i) for j in range(n)] for i in range(n)]
  a -> carry weights low_bits
  b -> carry weights low_bits
  subtract -| carry
  a -> borrow weights [[-w for w in row] for row in low_bits]
  b -> borrow weights low_bits
  subtract -> borrow weights [[2 ** (i + 1)] for i in range(n)]
  b -> minus each
  subtract -> minus

  # A bit is a + b + carry in - 2 carry out, or a - b - borrow in + 2 borrow out.
  a, b -> sum[0:n] each delay 2
  carry, minus -> sum[0:n] each weight -2
  carry -> sum[1:n + 1] each
  borrow -> sum[0:n] each weight 2
  borrow[0:n - 1] -> sum[1:n] each weight -1
  borrow[n - 1] -> sum[n]

  test "adds and subtracts" lag 2 {
    a:        [9, 9, 7, 3]
    b:        [7, 7, 7, 5]
    subtract: 0 1 1 1
    sum:      [16, 2, 0, 16 + 14]
  }
}

# Each carry is computed directly from all the lower bits, so the sum comes two ticks late for any n.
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
