# Exercise 1: the trailing-edge machine and its net, side by side on the word 000110.
import "trailing_edge.mp"

fsm detector {
  symbols 0, 1
  output edge
  start Q0
  Q0, Q1, Q3 -> Q0 on 0
  Q0, Q3 -> Q1 on 1
  Q1, Q2 -> Q2 on 1
  Q2 -> Q3 on 0 emit edge
}

circuit exercise1 {
  input s_0, s_1
  output from_net = net.edge, from_machine = machine.edge

  part net = trailing_edge
  part machine = detector

  net.s_0 = s_0;      net.s_1 = s_1
  machine.s_0 = s_0;  machine.s_1 = s_1

  test "both answer 000001" lag 2 {
    word:         000110
    from_net:     000001
    from_machine: 000001
  }
  test "the net fires C00 C00 C00 C01 C11 C20" lag 1 {
    init net.start = 0    # the exercise starts from C00, which leads into Q0 too
    init net.C00 = 1
    word:    000110
    net.C00: 111000
    net.C01: 000100
    net.C11: 000010
    net.C20: 000001
  }
}
