"""`python -m detecteval`."""

from detecteval.cli import run_and_exit

run_and_exit()
