# Fires, one tick late, when more than half of n inputs do.
circuit majority(n = 3) {
  input a[n]
  output y
  cell y threshold n // 2 + 1
  a -> y

  test "of three" lag 1 { a: (range(8)); y: 0001 0111 }
  test "half is not enough" with n = 4 lag 1 { a: [0b0101, 0b0111]; y: 01 }
}
