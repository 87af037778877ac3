# The specification of a scaler, which divides by two: r fires for every second pulse on s.
fsm half {
  input s
  output r
  start even

  even -> odd on 1;         even -> even else
  odd -> even on 1 emit r;  odd -> odd else

  test "marks every second pulse" lag 2 {
    s: 1101111
    r: 0100101
  }
}
