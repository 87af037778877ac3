"""Detects when the default choice of inputs and target is probably not what the user means."""

import re
from collections.abc import Sequence

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, counted, option
from mpsim.formats.datasets.categories import Categories, is_one_hot, widths
from mpsim.formats.datasets.columns import TARGET_TITLES, Sheet

_MANY_ROWS = 20
_MOST_LIKELY_CLASSES = 30
_ROW_NUMBER_TITLE = re.compile(r"|#|(?i:row|n[or]\.?|.*[ _.](id|no\.?))|.*[a-z]I[dD]")


class Roles:
    """The input columns of a table and their values, with checks on how they were chosen."""

    def __init__(
        self, sheet: Sheet, inputs: Sequence[int], categories: Categories, values: Array
    ) -> None:
        self._sheet, self._inputs = sheet, inputs
        self._words = dict(zip(inputs, categories, strict=True))
        starts = np.cumsum([0, *widths(categories)])[:-1].tolist()
        pairs = zip(inputs, starts, strict=True)
        self._numbers = {k: values[:, start] for k, start in pairs if not self._words[k]}

    def check_target(self, last: int, target: Array) -> None:
        """Refuses the last column as the default target if another is more likely to be meant."""
        sheet = self._sheet
        if sheet.title(last).casefold() in TARGET_TITLES:
            return
        for k in self._inputs:
            if sheet.title(k).casefold() in TARGET_TITLES:
                raise self._other_target(f"the column `{sheet.title(k)}` is not the last", k)
        if target.dtype.kind == "U":
            return
        if first := self._first_of_one_hot(last, target):
            span = f"{sheet.columns.index(first) + 1}-{sheet.columns.index(last) + 1}"
            message = f"the target is ambiguous: the columns {span} have a single 1 in each row"
            hint = (
                f"{option('targets', span)} makes them classes (lms, mlp and correlation also need "
                f"{option('classes', True)}); {option('targets', '-1')} takes the last column"
            )
            raise MpsimError(message, sheet.place, hint)
        texts = [k for k, words in self._words.items() if words]
        if not sheet.header and texts == [self._inputs[0]] and len(np.unique(target)) > 2:
            raise self._other_target("only the first column holds text, as classes do", texts[0])

    def _first_of_one_hot(self, last: int, target: Array) -> int | None:
        """Where the one-hot columns that end at `last` begin, if there are such columns.

        At least one column must remain as an input. Otherwise a NOT gate would look one-hot.
        """
        total, block = target == 1, [target]
        for k in reversed(self._inputs[1:]):
            if k not in self._numbers or k > last or total.all():
                break
            block.append(self._numbers[k])
            if (total & (block[-1] == 1)).any():
                break
            total = total | (block[-1] == 1)
            if total.all() and len(target) > len(block) and is_one_hot(np.column_stack(block)):
                return k
        return None

    def too_many_classes(self, last: int, target: Array) -> MpsimError | None:
        """An error if the last column has so many different values that they are hardly classes."""
        count, rows = len(np.unique(target)), len(target)
        if count <= 2 or 2 * count <= rows or self._sheet.title(last).casefold() in TARGET_TITLES:
            return None
        cause = f"the last column would give {count:,} classes for {counted(rows, 'row')}"
        likely = list(filter(self._looks_like_classes, self._inputs))
        # In a table of pictures, one for each class, all the columns look like classes.
        if likely and 2 * len(likely) <= len(self._inputs):
            name = self._sheet.name(likely[0])
            return self._other_target(f"{cause}, and column `{name}` looks like classes", likely[0])
        if target.dtype.kind != "U" and (target % 1 != 0).any():
            hint = (
                f"name the class column in {option('targets')}, or use `lms` or `mlp` for numbers"
            )
            return MpsimError(cause, self._sheet.place, hint)
        return None

    def _looks_like_classes(self, column: int) -> bool:
        if column not in self._numbers:
            return True
        values = np.unique(self._numbers[column])
        are_few = len(values) <= min(_MOST_LIKELY_CLASSES, len(self._sheet) // 2)
        return are_few and bool((values % 1 == 0).all())

    def _other_target(self, cause: str, column: int) -> MpsimError:
        that, last = option("targets", self._sheet.name(column)), option("targets", "-1")
        hint = f"{that} takes that column, and {last} takes the last"
        return MpsimError(f"the target is ambiguous: {cause}", self._sheet.place, hint)

    def _counts_rows(self, values: Array) -> bool:
        """Whether the values are row numbers, in any order. Skipped rows may leave gaps."""
        is_narrow = np.ptp(values) < len(self._sheet) and (values % 1 == 0).all()
        return bool(is_narrow) and len(np.unique(values)) == len(values)

    def row_number_input(self) -> MpsimError | None:
        """An error if an input is a row number, which reveals the class in a sorted table."""
        sheet = self._sheet
        for k, values in self._numbers.items() if len(sheet) >= _MANY_ROWS else ():
            if _ROW_NUMBER_TITLE.fullmatch(sheet.title(k)) and self._counts_rows(values):
                name = sheet.name(k)
                message = f"column `{name}` is ambiguous: it counts the rows, as an id does"
                hint = f"{option('ignore', name)} leaves it out, and {option('inputs')} can keep it"
                return MpsimError(message, sheet.place, hint)
        return None
