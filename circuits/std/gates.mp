# Logic gates of n inputs. Each takes one tick, except xor, which takes two.

circuit delay(ticks = 1) {
  input a
  output y
  cell y
  a -> y delay ticks

  test "three ticks" with ticks = 3 { a: 1101; y: 000 1101 }
}

circuit not_gate {
  input a
  output y
  cell y threshold 0
  a -| y

  test "truth table" lag 1 { a: 01; y: 10 }
}

circuit and_gate(n = 2) {
  input a[n]
  output y
  cell y threshold n
  a -> y

  test "truth table" with n = 3 lag 1 { a: (range(8)); y: 0000 0001 }
}

circuit or_gate(n = 2) {
  input a[n]
  output y
  cell y threshold 1
  a -> y

  test "truth table" with n = 3 lag 1 { a: (range(8)); y: 0111 1111 }
}

circuit nand_gate(n = 2) {
  input a[n]
  output y
  cell y threshold 1 - n
  a -> y weight -1

  test "truth table" with n = 3 lag 1 { a: (range(8)); y: 1111 1110 }
}

circuit nor_gate(n = 2) {
  input a[n]
  output y
  cell y threshold 0
  a -| y

  test "truth table" with n = 3 lag 1 { a: (range(8)); y: 1000 0000 }
}

# A single cell cannot compute XOR. For more inputs, see parity.mp.
circuit xor_gate {
  input a[2]
  output y
  cell either, y threshold 1
  cell both threshold 2
  a -> either, both
  either -> y
  both -| y

  test "truth table" lag 2 { a: (range(4)); y: 0110 }
}
