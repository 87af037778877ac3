"""Times the Game of Life, with the whole board recorded, beside NumPy loops written for it."""

import numpy as np

import mpsim
from benchmarks.timing import Times, same, timed


def with_roll(board: np.ndarray, ticks: int) -> np.ndarray:
    boards = np.empty((ticks, *board.shape), np.int8)
    boards[0] = board
    for old, new in zip(boards, boards[1:].view(bool), strict=False):
        rows = old + np.roll(old, 1, 0) + np.roll(old, -1, 0)
        neighbours = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1) - old
        np.equal(neighbours | old, 3, new)
    return boards


def with_slices(board: np.ndarray, ticks: int) -> np.ndarray:
    """The loop makes no new array, and every large operation is on one stretch of memory."""
    side = len(board)
    boards = np.empty((ticks, side, side), np.int8)
    boards[0] = board
    # The board has a border that repeats the opposite edges, and one more square at each end.
    width = side + 2
    flat = np.zeros(width * width + 2, np.int8)
    padded = flat[1:-1].reshape(width, width)
    inside, middle = padded[1:-1, 1:-1], flat[1 + width : -1 - width]
    borders = [
        (padded[1:-1, 0], padded[1:-1, -2]),
        (padded[1:-1, -1], padded[1:-1, 1]),
        (padded[0], padded[-2]),
        (padded[-1], padded[1]),
    ]
    rows, sums = np.empty(width * width, np.int8), np.empty_like(middle)
    left, centre, right = flat[:-2], flat[1:-1], flat[2:]
    above, level, below = rows[: -2 * width], rows[width:-width], rows[2 * width :]
    three, alive, add = np.array(3, np.int8), middle.view(bool), np.add
    inside[:] = board
    for tick in range(1, ticks):
        for border, edge in borders:
            border[...] = edge
        add(add(left, centre, rows), right, rows)
        add(add(above, level, sums), below, sums)
        np.subtract(sums, middle, sums)
        np.equal(np.bitwise_or(sums, middle, sums), three, alive)
        boards[tick] = inside
    return boards


def compare(rng: np.random.Generator, side: int, ticks: int, repeats: int, engine: str) -> str:
    """Each repeat has a new board, on which 35% of the squares are alive."""
    circuit = mpsim.load(mpsim.examples()["std/life.mp"], {"rows": side, "columns": side})
    simulator, lowering = timed(mpsim.Simulator, circuit, engine)
    times, cells = Times(), circuit.directory.find("enough")

    def run(board: np.ndarray) -> np.ndarray:
        simulator.initial[cells] = board
        simulator.reset()
        return simulator.run(ticks=ticks + 1)["board"][1:]  # it shows the start at tick 1

    first, *boards = (rng.random((1 + repeats, side, side)) < 0.35).astype(np.int8)
    first_seconds = timed(run, first)[1]
    for board in boards:
        ours, seconds = timed(run, board)
        times["mpsim"].append(seconds / ticks)
        for name, loop in (("NumPy (slices)", with_slices), ("NumPy (roll)", with_roll)):
            theirs, seconds = timed(loop, board, ticks)
            same(ours, theirs, name)
            times[name].append(seconds / ticks)
            del theirs
        del ours
    set_up = lowering + max(first_seconds - min(times["mpsim"]) * ticks, 0)
    return times.row(f"life {side} x {side}, a tick", f"({simulator.engine})", set_up)
