# y[k] fires, one tick late, when the address is k and enable is 1.
circuit decoder(n = 2) {
  input address[n], enable
  output y
  cell y[2 ** n] threshold [1 + sum(k >> i & 1 for i in range(n)) for k in range(2 ** n)]

  enable -> y
  address -> y weights [[k >> i & 1 for i in range(n)] for k in range(2 ** n)]
  address -| y mask [[1 - (k >> i & 1) for i in range(n)] for k in range(2 ** n)]

  test "one line for each address" lag 1 {
    address: [0, 1, 2, 3, 3]
    enable:  1111 0
    y:       [1, 2, 4, 8, 0]
  }
}
