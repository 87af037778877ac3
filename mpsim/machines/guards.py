"""Patterns such as `1-0`, which guard the transitions of a wire machine. A `-` matches 0 and 1."""

from collections.abc import Iterator, Sequence

# Whether patterns cover every input is as hard as SAT, so the search has a bound.
_MOST_STEPS = 2_000_000


def is_pattern(text: str, width: int) -> bool:
    return len(text) == width and not text.strip("01-")


def overlaps(patterns: Sequence[str]) -> Iterator[int]:
    """For each pattern, the set of those that match some input with it, itself included.

    A set is a whole number whose bit k stands for `patterns[k]`.
    """
    everything = (1 << len(patterns)) - 1
    columns = ["".join(reversed(column)) for column in zip(*patterns, strict=True)]
    ones = [int(column.replace("-", "0"), 2) for column in columns]
    zeros = [everything ^ int(column.replace("-", "1"), 2) for column in columns]
    for pattern in patterns:
        rivals = 0
        for bit, one, zero in zip(pattern, ones, zeros, strict=True):
            if bit != "-":
                rivals |= zero if bit == "1" else one
        yield everything ^ rivals


def common(first: str, second: str) -> str:
    """The pattern for the inputs that match both of two overlapping patterns."""
    return "".join(b if a == "-" else a for a, b in zip(first, second, strict=True))


def uncovered(patterns: Sequence[str], width: int) -> Iterator[str | None]:
    """Disjoint patterns for the inputs that none of `patterns` matches; None if it gives up."""
    stack = [("-" * width, list(patterns))]
    steps = 0
    while stack:
        region, touching = stack.pop()
        if not touching:
            yield region
            continue
        steps += len(touching) * width
        if steps > _MOST_STEPS + len(patterns) * width**2:
            yield None
            return
        free = [i for i in range(width) if region[i] == "-"]
        tested = min(([i for i in free if p[i] != "-"] for p in touching), key=len)
        if tested:
            i = tested[0]
            for bit in "10":
                inside = [pattern for pattern in touching if pattern[i] in (bit, "-")]
                stack.append((region[:i] + bit + region[i + 1 :], inside))
