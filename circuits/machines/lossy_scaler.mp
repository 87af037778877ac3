# The lossy scaler as a machine (figure 8.4): a state for each pattern of firing cells.
fsm lossy_scaler {
  input s
  output r
  start idle
  state AB emit r

  idle -> A on 1;  idle -> idle else
  A -> AB on 1;    A -> A else
  AB -> idle on -                      # the reset ignores s, and so loses a pulse

  test "loses the third of four pulses" lag 2 {
    s: 1111
    r: 0100
  }
  test "falls behind after a burst" lag 2 {
    s: 1101111
    r: 0100100
  }
}
