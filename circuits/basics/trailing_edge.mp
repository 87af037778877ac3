# The canonical net of figure 8.7, written by hand. It fires for a 0 that comes after two or more 1s.
# The cell Cqx fires one tick after the machine, in state Qq, reads the symbol x.
circuit trailing_edge {
  input s_0, s_1
  output edge

  cell C00, C10, C20, C30, C01, C11, C21, C31 threshold 2
  cell edge threshold 1
  cell start threshold 1 init 1

  s_0 -> C00, C10, C20, C30           # a row for each symbol
  s_1 -> C01, C11, C21, C31

  start, C00, C10, C30 -> C00, C01    # a column for each state, with the cells that lead into it
  C01, C31 -> C10, C11
  C11, C21 -> C20, C21
  C20 -> C30, C31

  C20 -> edge

  test "needs two 1s before the 0" lag 2 {
    word: 0 1 0 1 1 0 1 1 1 0 0
    edge: 0 0 0 0 0 1 0 0 0 1 0
  }
}
