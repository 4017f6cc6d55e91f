"""The benchmarks stop when any peer computes something else."""

import json
import math

import pytest
from benchmarks.agreement import require_agreement

OURS = json.dumps({"summary": {"AP": 0.5, "APs": None}}).encode()


def check_last_peer(stats):
    require_agreement(OURS, {"first": b"a log line\n[0.5, -1]", "last": json.dumps(stats).encode()})


def test_peers_that_agree_pass():
    check_last_peer([0.5, -1, 0.25])


@pytest.mark.parametrize(
    ("stats", "complaint"),
    [
        ([0.5 + 1e-9, -1], "last: AP is"),
        ([math.nan, -1], "last: AP is nan"),
        ([0.5, 0], "last: APs is 0"),
        ([0.5], "last: 1 statistics"),
    ],
)
def test_a_later_peer_that_disagrees_ends_the_run(stats, complaint):
    with pytest.raises(SystemExit, match=complaint):
        check_last_peer(stats)
