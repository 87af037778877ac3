"""The event engine's `integrate` cells.

A cell that no pulse reaches is skipped, unless it may fire unaided. When it is next needed, it
*catches up* on the ticks that it missed, with the same roundings as if it had been updated in each.
While many cells are reached, a *sweep* over all of them with vector instructions is quicker.

An exact cell is scaled to whole numbers, which float64 holds without error. If its numbers are too
*wide* for that, or its potential grows too large, Python computes it.
"""
