import os
import signal
import subprocess
import sys

import pytest

from detecteval.report.writers.folders import write_folder

OLD = {"index.html": b"old", "a": b"old", "tables/gone": b"old"}
NEW = {"index.html": b"new", "a": b"new", "tables/fresh": b"new"}
SIGNALLED_AT_A_MOVE = f"""
import itertools, os, pathlib, signal, sys
from detecteval.report.writers.folders import write_folder

folder, number, fatal = sys.argv[1], *map(int, sys.argv[2:])
signal.signal(signal.SIGINT, signal.default_int_handler)
moves = itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(moves) == fatal and os.kill(os.getpid(), number))
write_folder(pathlib.Path(folder), {NEW!r}, last="index.html")
"""


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != ".detecteval-files"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("move", range(5))
def test_a_signal_during_the_swap_loses_nothing(tmp_path, name, move):
    write_folder(tmp_path, OLD, last="index.html")
    (tmp_path / "mine").write_bytes(b"mine")
    number = int(getattr(signal, name))
    command = [sys.executable, "-c", SIGNALLED_AT_A_MOVE, tmp_path, str(number), str(move)]
    assert subprocess.run(command, capture_output=True, check=False).returncode == -number
    if name == "SIGKILL":
        write_folder(tmp_path, NEW, last="index.html")
    assert contents(tmp_path) == NEW | {"mine": b"mine"}
