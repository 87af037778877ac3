"""Spreads independent streams over the processor's cores. The kernels release Python's lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")

# About a twentieth of a second of a kernel's work, after which Ctrl-C gets its turn.
SLICE = 50_000_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_each(
    work: Callable[[Item], object], items: Sequence[Item], is_over: Event | None = None
) -> None:
    """`is_over` is set after an error or Ctrl-C, so that long work can end early."""
    if len(items) < 2 or cores() < 2:
        for item in items:
            work(item)
        return
    pool = ThreadPoolExecutor(cores())
    try:
        list(pool.map(work, items))
    finally:
        if is_over:
            is_over.set()
        pool.shutdown(cancel_futures=True)
