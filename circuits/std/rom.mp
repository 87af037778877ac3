# A ROM, or lookup table: data shows the low n bits of contents[address], two ticks late.
# address has as many bits as the list needs, and past the end of the list data is 0.
circuit rom(contents = [2, 3, 5, 7, 11, 13], n = 4) {
  let bits = max(1, sum(2 ** i < len(contents) for i in range(32)))
  input address[bits]
  output data
  cell data[n]

  # A cell for each address. A word that is 0 needs none.
  let used = [k for k in range(len(contents)) if contents[k] % 2 ** n]
  if len(used) > 0 {
    let ones = [[k >> i & 1 for i in range(bits)] for k in used]
    cell named[len(used)] threshold [sum(row) for row in ones]
    address -> named weights ones
    address -| named mask [[1 - bit for bit in row] for row in ones]
    named -> data weights [[contents[k] >> i & 1 for k in used] for i in range(n)]
  }

  test "reads each word" lag 2 { address: (range(8)); data: [2, 3, 5, 7, 11, 13, 0, 0] }
  test "keeps the low bits" with contents = [17, -1, 16] lag 2 {
    address: [0, 1, 2]
    data:    [1, 15, 0]
  }
}
