# The trailing-edge detector (figure 8.6): it fires for a 0 that comes after two or more 1s.
fsm trailing_edge {
  symbols 0, 1
  output edge
  start Q0

  Q0 -> Q0 on 0;            Q0 -> Q1 on 1
  Q1 -> Q0 on 0;            Q1 -> Q2 on 1
  Q2 -> Q3 on 0 emit edge;  Q2 -> Q2 on 1
  Q3 -> Q0 on 0;            Q3 -> Q1 on 1

  test "needs two 1s before the 0" lag 2 {
    word: 0 1 0 1 1 0 1 1 1 0 0
    edge: 0 0 0 0 0 1 0 0 0 1 0
  }
}
