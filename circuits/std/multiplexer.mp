# A multiplexer with 2**n data inputs: y is data[select], two ticks late.
circuit multiplexer(n = 1) {
  input data[2 ** n], select[n]
  output y
  cell chosen[2 ** n] threshold [1 + sum(k >> i & 1 for i in range(n)) for k in range(2 ** n)]
  cell y

  data -> chosen each
  select -> chosen weights [[k >> i & 1 for i in range(n)] for k in range(2 ** n)]
  select -| chosen mask [[1 - (k >> i & 1) for i in range(n)] for k in range(2 ** n)]
  chosen -> y

  test "picks each line" with n = 2 lag 2 {
    data:   [0b1101 for t in range(4)]
    select: [0, 1, 2, 3]
    y:      1011
  }
}
