# Places n queens on a board so that no two attack each other, by simulated annealing.
#
# Each square is a cell that is 1 if it holds a queen. The energy is the number of pairs of queens
# that attack each other, minus 0.9 for each queen. It is lowest for a solution. A new queen that
# is attacked once costs only 0.1, so queens move easily. Run it for 1,000 ticks.
circuit queens(n = 8, hot = 0.3, cooling = 0.997) {
  output board
  cell board[n][n] threshold -0.9 order sequential temperature T

  cell T linear init hot
  T -> T weight cooling

  let squares = [[k // n, k % n] for k in range(n * n)]
  board -> board weights [
    [-1 if p != q and (p[0] == q[0] or p[1] == q[1] or abs(p[0] - q[0]) == abs(p[1] - q[1])) else 0
     for p in squares]
    for q in squares]

  test "without noise, the first free squares are taken" with n = 4, hot = 0 lag 1 {
    board[0]: [[1, 0, 0, 0], [1, 0, 0, 0]]
    board[1]: [[0, 0, 1, 0], [0, 0, 1, 0]]
    board[2]: [[0, 0, 0, 0], [0, 0, 0, 0]]
    board[3]: [[0, 1, 0, 0], [0, 1, 0, 0]]
  }
}
