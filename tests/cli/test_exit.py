"""The installed command leaves without Python's own clean-up, and nothing is lost by that."""

import os
import subprocess
import sys

import pytest

COUNTS = ["counts", "--tp", "1", "--fp", "2", "--fn", "3", "--tn", "4"]
WITH_A_LIBRARY = """
import atexit
from detecteval import cli

def main(own=cli.main):
    atexit.register(print, "cleaned up")
    return own()

cli.main = main
from detecteval.launcher import run_and_exit
run_and_exit()
"""
WITHIN_A_PROGRAM = """
import runpy
try:
    runpy.run_module("detecteval", run_name="__main__")
except SystemExit as leaving:
    print("it left with", leaving.code)
"""


def run_buffered(program, arguments):
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("arguments", "status"), [(COUNTS, 0), (["counts"], 2), (["--version"], 0)])
def test_a_library_cleans_up_and_is_heard(arguments, status):
    run = run_buffered(WITH_A_LIBRARY, arguments)
    assert (run.returncode, run.stdout.splitlines()[-1:]) == (status, ["cleaned up"])


def test_a_program_that_runs_the_module_keeps_its_output_and_its_status():
    run = run_buffered(WITHIN_A_PROGRAM, ["counts"])
    assert (run.returncode, run.stdout) == (0, "it left with 2\n")
