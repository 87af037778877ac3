"""Putting a cell's rule into the rule of its reader, by algebra and so at any width."""

import math

from mpsim.proofs.logic.threshold import Threshold

_LARGEST_EXACT_RANGE = 1 << 18  # past it, the possible sums are estimated from their divisor


def collapsed(outer: Threshold, node: int, inner: Threshold) -> Threshold | None:
    """One rule for `outer`, in which `inner` takes the place of `node`, if algebra gives one."""
    if outer.weights[node] < 0:
        weight = -outer.weights[node]
        outer = Threshold(outer.weights | {node: weight}, outer.threshold + weight)
        inner = inner.negated()
    if found := _collapsed(outer, node, inner):
        return found
    weight, opposite = outer.weights[node], outer.negated()
    opposite = Threshold(opposite.weights | {node: weight}, opposite.threshold + weight)
    found = _collapsed(opposite, node, inner.negated())
    return found.negated() if found else None


def _collapsed(outer: Threshold, node: int, inner: Threshold) -> Threshold | None:
    """With R the outer sum without `node`, and S the inner sum: k (R - a) + m (S - t) >= 0.

    Here t is the inner threshold, and `node` decides when R is between a and b. There m must
    outweigh k, and elsewhere k must outweigh m.
    """
    rest = {source: w for source, w in outer.weights.items() if source != node}
    sums = list(rest.values())
    below, a = _around(sums, outer.threshold - outer.weights[node])
    b, above = _around(sums, outer.threshold)
    if a is None or b is None or a > b:
        return Threshold(rest, outer.threshold)  # `node` never decides
    lack = inner.threshold - sum(w for w in inner.weights.values() if w < 0)
    excess = sum(w for w in inner.weights.values() if w > 0) - inner.threshold
    m = b - a + 1
    k = max(
        1 if below is None else m * excess // (a - below) + 1,
        1 if above is None else -(-m * lack // (above - a)),
    )
    if k * (b - a) >= m:
        return None
    terms = [(2 * s, k * w) for s, w in rest.items()] + [(s, m * w) for s, w in inner.terms()]
    weights, threshold = Threshold.of(terms, k * a + m * inner.threshold)
    unit = math.gcd(*weights.values()) or 1
    return Threshold({s: w // unit for s, w in weights.items()}, -(-threshold // unit))


def _around(weights: list[int], value: int) -> tuple[int | None, int | None]:
    """The largest sum of some of the weights below `value`, and the smallest one from there on."""
    least, span = sum(w for w in weights if w < 0), sum(map(abs, weights))
    if value <= least:
        return None, least
    if value > least + span:
        return least + span, None
    if span > _LARGEST_EXACT_RANGE:
        step = math.gcd(*weights)
        upper = -(-value // step) * step
        return upper - step, upper
    sums = 1
    for weight in weights:
        sums |= sums << abs(weight)
    lower, higher = sums & (1 << value - least) - 1, sums >> value - least
    return least + lower.bit_length() - 1, value + (higher & -higher).bit_length() - 1


def is_easy(rule: Threshold, most_per_source: int) -> bool:
    """Whether few partial sums are left open, heaviest weight first. A SAT solver needs that."""
    weights, threshold = rule.positive()
    left, budget, needs = sum(weights.values()), most_per_source * len(weights), {threshold}
    for weight in sorted(weights.values(), reverse=True):
        left -= weight
        needs = {n for need in needs for n in (need, need - weight) if 0 < n <= left}
        if (budget := budget - len(needs)) < 0:
            return False
    return True
