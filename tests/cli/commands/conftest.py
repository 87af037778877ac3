import json

import pytest


@pytest.fixture
def signals(cli):
    def run(*arguments):
        result = cli("run", *arguments, "--format", "json")
        assert result.code == 0, result.err
        data = json.loads(result.out)
        assert {len(values) for values in data["signals"].values()} == {data["ticks"]}
        return data["signals"]

    return run
