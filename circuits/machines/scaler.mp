# The corrected scaler as a machine (figure 8.5): the state C catches the pulse that was lost.
fsm scaler {
  input s
  output r
  start idle
  state AB emit r

  idle -> A on 1;  idle -> idle on 0
  A -> AB on 1;    A -> A on 0
  AB -> C on 1;    AB -> idle on 0
  C -> AB on 1;    C -> A on 0

  test "keeps count through a burst" lag 2 {
    s: 1101111
    r: 0100101
  }
}
