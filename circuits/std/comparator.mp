# Compares two numbers of n bits, and answers two ticks later.
circuit comparator(n = 4) {
  input a[n], b[n]
  output less, equal, greater
  cell at_least, at_most threshold 0
  cell less, greater
  cell equal threshold 2

  let up = [2 ** i for i in range(n)]
  let down = [-w for w in up]
  a -> at_least weights up;   b -> at_least weights down
  a -> at_most weights down;  b -> at_most weights up

  at_least -> greater, equal;  at_most -| greater
  at_most -> less, equal;      at_least -| less

  test "all three answers" lag 2 {
    a: [3, 8, 7]; b: [9, 8, 6]
    less: 100; equal: 010; greater: 001
  }
  test "is exact at any width" with n = 200 lag 2 {
    a: [2 ** 199 + 1, 2 ** 199]; b: [2 ** 199, 2 ** 199]
    greater: 10
  }
}
