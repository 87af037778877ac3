# An accumulator: a pulse on go replaces total by `total op b`. std/alu.mp lists the values of op.
# The loop takes 4 ticks in the ALU and 2 in the register, so go can be 1 every 6 ticks.
import "std/alu.mp"
import "std/register.mp"

circuit accumulator(n = 4) {
  input b[n], op[3], go
  output total = store.q[0:n], carry = store.q[n], zero = store.q[n + 1]

  part unit = alu(n)
  unit.a = total;  unit.b = b;  unit.op = op

  cell ready
  go -> ready delay 4    # as late as the ALU's answer

  part store = register(n + 2)
  store.d = [unit.y, unit.carry, unit.zero]
  store.load = ready

  test "5 + 9 + 3 wraps to 1, and 1 - 1 is zero" lag 6 {
    go:    100000 100000 100000 100000
    op:    [v for v in [0, 0, 0, 1] for t in range(6)]
    b:     [v for v in [5, 9, 3, 1] for t in range(6)]
    total: [v for v in [5, 14, 1, 0] for t in range(6)]
    carry: 000000 000000 111111 000000
    zero:  000000 000000 000000 111111
  }
}
