"""Two processes for torch.distributed, on loopback."""

import json
import os
import subprocess
import sys

from conftest import ROOT


def printed_by_two_ranks(code, folder):
    """The code's arguments are its rank and its `init_method`. It prints JSON."""
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    commands = [[sys.executable, "-c", code, rank, (folder / "store").as_uri()] for rank in "01"]
    ranks = [subprocess.Popen(own, cwd=ROOT / "tests", env=environment, stdout=subprocess.PIPE) for own in commands]
    try:
        return [json.loads(rank.communicate(timeout=180)[0]) for rank in ranks]
    finally:
        for rank in ranks:
            rank.kill()
