# A nondeterministic machine: it guesses where the final "abb" begins.
fsm ends_in_abb {
  symbols a, b
  start waiting
  accept done

  waiting -> waiting on a, b
  waiting -> saw_a on a
  saw_a -> saw_ab on b
  saw_ab -> done on b

  test "accepts after each abb" lag 2 {
    word:   a b b a a b b b
    accept: 0 0 1 0 0 0 1 0
  }
}
