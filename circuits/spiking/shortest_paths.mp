# Shortest paths by spike times. Each town is a cell, and each road is a fiber in both directions,
# whose delay is the road's length. The first town fires at tick 0. Every other town fires when the
# first pulse reaches it, so the tick of its spike is its distance from the first town.
# A road is [one town, another town, length].
circuit shortest_paths(
  towns = 5,
  roads = [[0, 1, 4], [0, 2, 1], [2, 1, 2], [1, 3, 1], [2, 3, 5], [3, 4, 3]],
  first = 0
) {
  output town

  # A town must fire only once. Its reset is so low that all its roads cannot lift it again.
  cell town[towns] integrate reset -len(roads) init [k == first for k in range(towns)]

  for road in roads {
    if road[1] != first { town[road[0]] -> town[road[1]] delay road[2] }
    if road[0] != first { town[road[1]] -> town[road[0]] delay road[2] }
  }

  test "the distances are 0, 3, 1, 4 and 7" {
    town[0]: 1000 0000 0000
    town[1]: 0001 0000 0000
    town[2]: 0100 0000 0000
    town[3]: 0000 1000 0000
    town[4]: 0000 0001 0000
  }
}
