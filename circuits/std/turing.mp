# A Turing machine with a tape of cells, and the busy beavers.
# Run it with --until halted --format grid.

# rules[q][s] is [symbol to write, move (-1 or 1), next state] for state q reading s.
# The state len(rules) halts. A step takes two ticks.
circuit turing(rules, length = 20, head = length // 2) {
  let states = len(rules)
  output tape, step, halted, off_tape
  meta tape = "tape";  meta head = "at";  meta stop_on = ["halted", "off_tape"]    # for the web page

  cell tape[length]
  cell at[length][states] init [[p == head and q == 0 for q in range(states)] for p in range(length)]
  cell reads[2][length][states] threshold [[[1 + s] * states] * length for s in range(2)]
  cell step, halted, off_tape
  cell more_than[length] threshold [k + 1 for k in range(length)]    # counts the 1s on the tape

  tape -> tape each
  tape -> more_than all
  at -> reads[0], reads[1] each
  reads -> step
  halted -> halted
  off_tape -> off_tape

  for p in range(length) {
    tape[p] -| reads[0][p]
    tape[p] -> reads[1][p]
    for q in range(states) {
      if rules[q][0][0] == 1 { reads[0][p][q] -> tape[p] }
      if rules[q][1][0] == 0 { reads[1][p][q] -| tape[p] }
      for s in range(2) {
        let to = p + rules[q][s][1];  let next = rules[q][s][2]
        if next == states {
          reads[s][p][q] -> halted
        } else if 0 <= to < length {
          reads[s][p][q] -> at[to][next]
        } else {
          reads[s][p][q] -> off_tape
        }
      }
    }
  }

  test "says so when the head leaves the tape" with rules = [[[1, 1, 0], [1, 1, 0]]], length = 4 {
    tape:     [0, 0, 0b0100, 0b0100, 0b1100]
    off_tape: 0000 11
  }
}

# The busy beavers: the machines of each size that write the most 1s before they halt.
circuit busy_beaver(states = 4) {
  let three = [[[1, 1, 1], [1, 1, 3]], [[0, 1, 2], [1, 1, 1]], [[1, -1, 2], [1, -1, 0]]]
  let four = [[[1, 1, 1], [1, -1, 1]], [[1, -1, 0], [0, -1, 2]],
    [[1, 1, 4], [1, -1, 3]], [[1, 1, 3], [0, 1, 0]]]
  part machine = turing(rules = [three, four][states - 3], length = 18, head = 12)
  output tape = machine.tape, step = machine.step, halted = machine.halted
  meta tape = "tape";  meta head = "machine.at";  meta stop_on = ["halted", "machine.off_tape"]

  test "three states halt after 14 steps with six 1s" with states = 3 lag 2 * 14 - 1 {
    halted:               011
    machine.more_than[5]: --1
    machine.more_than[6]: --0
  }
  test "four states halt after 107 steps with thirteen 1s" lag 2 * 107 - 1 {
    halted:                011
    machine.more_than[12]: --1
    machine.more_than[13]: --0
  }
}
