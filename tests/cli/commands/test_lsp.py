"""The server itself is tested in tests/lsp."""

import subprocess
import sys


def test_a_missing_folder_is_refused_before_the_server_starts(cli):
    result = cli("lsp", "--include", "nowhere")
    assert result.code == 2
    assert "cannot include `nowhere`" in result.err


def test_the_other_commands_do_not_load_the_server():
    """The help imports the module of every command."""
    command = [sys.executable, "-X", "importtime", "-m", "mpsim", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert "pygls" not in imported
