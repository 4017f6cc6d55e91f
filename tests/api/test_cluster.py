import pytest

import detecteval
from detecteval.api import cluster


def test_a_cluster_without_workers_says_so(cli, waste, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "local_directory": tmp_path}
    listening = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, processes=False, scheduler_kwargs=listening, **settings) as empty,
        distributed.Client(empty) as client,
    ):
        with pytest.raises(detecteval.InputError, match="has no workers"):
            detecteval.evaluate(*waste, executor=client)
        run = cli("evaluate", *waste, "--scheduler", empty.scheduler_address)
    assert (run.status, "has no workers" in run.err) == (2, True)
