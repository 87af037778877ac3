"""The event engine's `integrate` cells.

They are updated in *groups* of 64, with vector instructions. A group that no pulse reaches is
skipped, unless one of its cells may fire unaided. When it is next needed, it *catches up* on the
ticks that it missed, with the same roundings as if it had been updated in each.

An exact cell is scaled to whole numbers. Its *form* is the narrowest type that holds them: int32,
float64, or a *pair* of int64. If a potential outgrows its form, the cells are arranged again.

*Single* cells are updated one at a time. They are the cells of ordered arrays, and the exact cells
whose numbers are too long even for a pair, which Python computes.
"""
