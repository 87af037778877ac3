"""The wording of messages."""

from mpsim.errors import percent


def test_only_all_is_a_hundred_percent():
    assert [percent(part, 1000) for part in (0, 1, 999, 1000)] == ["0%", "1%", "99%", "100%"]
