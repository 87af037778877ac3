# A RAM of words of n bits, all 0 at first. q shows the word at address three ticks late, as it was
# before any write at the same tick. An address past the last word reads 0 and stores nothing.
circuit ram(n = 4, words = 4) {
  let bits = max(1, sum(2 ** i < words for i in range(32)))
  input address[bits], d[n], write
  output q

  # Tick 1: find the word.
  let ones = [[k >> i & 1 for i in range(bits)] for k in range(words)]
  let zeros = [[1 - bit for bit in row] for row in ones]
  cell named[words] threshold [sum(row) for row in ones]
  cell written[words] threshold [1 + sum(row) for row in ones]
  address -> named weights ones;    address -| named mask zeros
  address -> written weights ones;  address -| written mask zeros
  write -> written

  # Tick 2: each word is a register, whose bit is in taken or in kept, never in both. Tick 3: q.
  cell taken[words][n], read[words][n] threshold 2
  cell kept[words][n], q[n]
  taken, kept -> kept, read each
  for k in range(words) {
    d -> taken[k] each delay 2
    written[k] -> taken[k]
    written[k] -| kept[k]
    named[k] -> read[k]
    read[k] -> q each
  }

  test "keeps each word" lag 3 {
    address: [1, 2, 1, 2, 1, 1, 0]
    d:       [5, 9, 3, 3, 6, 3, 3]
    write:   1 1 0 0 1 0 0
    q:       [0, 0, 5, 9, 5, 6, 0]
  }
}
