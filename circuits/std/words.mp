# Parts for words of n bits: a delay, bitwise gates, and a multiplexer.

circuit word_delay(n = 4, ticks = 1) {
  input a[n]
  output y
  cell y[n]
  a -> y each delay ticks

  test "three ticks" with ticks = 3 { a: [5, 9]; y: [0, 0, 0, 5, 9, 0] }
}

# The gates take one tick, except xor, which takes two.
circuit word_not(n = 4) {
  input a[n]
  output y
  cell y[n] threshold 0
  a -| y each

  test "each bit" lag 1 { a: [0b0011, 0]; y: [0b1100, 0b1111] }
}

circuit word_and(n = 4) {
  input a[n], b[n]
  output y
  cell y[n] threshold 2
  a, b -> y each

  test "each bit" lag 1 { a: [0b0011]; b: [0b0101]; y: [0b0001] }
}

circuit word_or(n = 4) {
  input a[n], b[n]
  output y
  cell y[n]
  a, b -> y each

  test "each bit" lag 1 { a: [0b0011]; b: [0b0101]; y: [0b0111] }
}

circuit word_xor(n = 4) {
  input a[n], b[n]
  output y
  cell both[n] threshold 2
  cell y[n]
  a, b -> both each
  a, b -> y each delay 2
  both -| y each

  test "each bit" lag 2 { a: [0b0011]; b: [0b0101]; y: [0b0110] }
}

# y is the word data[select], two ticks late. It is 0 if there is no such word.
circuit word_multiplexer(n = 4, words = 2) {
  let bits = max(1, sum(2 ** i < words for i in range(32)))
  input data[words][n], select[bits]
  output y
  cell chosen[words][n] threshold [
    [1 + sum(k >> i & 1 for i in range(bits))] * n for k in range(words)]
  cell y[n]

  data -> chosen each
  for k in range(words) {
    for i in range(bits) {
      if k >> i & 1 { select[i] -> chosen[k] } else { select[i] -| chosen[k] }
    }
    chosen[k] -> y each
  }

  test "picks each word" with words = 3 lag 2 {
    data[0]: [5, 5, 5, 5]
    data[1]: [9, 9, 9, 9]
    data[2]: [6, 6, 6, 6]
    select:  [0, 1, 2, 3]
    y:       [5, 9, 6, 0]
  }
}
