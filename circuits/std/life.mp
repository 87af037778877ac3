# Conway's Game of Life, on a board whose edges wrap around. Each tick is one generation.
# Run it with --ticks 20 --format grid.
circuit life(rows = 8, columns = 8, start = [[0, 1], [1, 2], [2, 0], [2, 1], [2, 2]]) {
  output board

  # Count each live neighbour twice and the square itself once: it is alive next if the sum is 5, 6 or 7.
  # So a square is alive when `enough` fires and `crowded` does not.
  # To start from your own picture, give --init enough=FILE.
  cell enough[rows][columns] threshold 5 init [
    [[r, c] in start for c in range(columns)] for r in range(rows)]
  cell crowded[rows][columns] threshold 8
  cell board[rows][columns]

  # A shift by one, as [from, to, length], and the strip that wraps around.
  let down = [[0, 0, rows], [0, 1, rows - 1], [rows - 1, 0, 1], [1, 0, rows - 1], [0, rows - 1, 1]]
  let across = [[0, 0, columns], [0, 1, columns - 1], [columns - 1, 0, 1],
    [1, 0, columns - 1], [0, columns - 1, 1]]
  for i in range(5) {
    for j in range(5) {
      let r = down[i];  let c = across[j];  let w = 2 if i or j else 1
      enough[r[0]:r[0] + r[2]][c[0]:c[0] + c[2]] -> enough[r[1]:r[1] + r[2]][c[1]:c[1] + c[2]],
        crowded[r[1]:r[1] + r[2]][c[1]:c[1] + c[2]] each weight w
      crowded[r[0]:r[0] + r[2]][c[0]:c[0] + c[2]] -> enough[r[1]:r[1] + r[2]][c[1]:c[1] + c[2]],
        crowded[r[1]:r[1] + r[2]][c[1]:c[1] + c[2]] each weight -w
    }
  }
  enough -> board each
  crowded -| board each

  test "a glider moves one square in four generations" lag 5 {
    board: [[[[r - 1, c - 1] in start for c in range(columns)] for r in range(rows)]]
  }
  test "a blinker turns" with rows = 5, columns = 5, start = [[2, 1], [2, 2], [2, 3]] lag 1 {
    board[2]: [0b01110, 0b00100, 0b01110]
    board[1]: [0, 0b00100, 0]
  }
}
