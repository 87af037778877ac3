# A set-reset latch. q changes one tick late. If both inputs are 1, reset has priority.
circuit latch {
  input set, reset
  output q
  cell q
  set, q -> q
  reset -| q

  test "keeps its bit" lag 1 {
    set:   0100 0110
    reset: 0001 0010
    q:     0110 0100
  }
}
