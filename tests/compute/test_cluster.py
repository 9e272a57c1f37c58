"""The tests share one cluster, and the last ones take it apart."""

import json
import operator
import signal
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reproscope.components.catalogue import PAGES
from reproscope.compute import cluster as clustering
from reproscope.compute.cluster import open_runner
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.data.errors import InputError
from reproscope.data.reading import read
from tests.server import ROOT, eventually
from tests.studies import Study

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from tests.cluster import cluster

    with cluster(tmp_path_factory.mktemp("dask")) as running:
        yield running


def assert_same_numbers(study, runner, folder):
    def load(source):
        (folder / "input").write_bytes(study.files[source.sha256])
        return read(folder / "input", source.name, source.options)

    *_, here = study.specification.run(Context(load, Runner(workers=1)))
    *_, there = study.specification.run(Context(load, runner))
    assert there.summary == here.summary
    for name, table in here.tables.items():
        pd.testing.assert_frame_equal(there.tables[name], table, check_exact=True)
    np.testing.assert_equal(there.arrays, here.arrays)


@pytest.mark.parametrize("kind", PAGES)
def test_every_analysis_gives_the_same_numbers(cluster, kind, tmp_path):
    with open_runner(cluster.address) as runner:
        assert_same_numbers(Study(kind), runner, tmp_path)


def test_items_arrive_as_they_are_and_errors_come_back(cluster):
    items = [(len, "not a task"), ("key", 0), ()]
    with open_runner(cluster.address) as runner:
        assert runner.map(operator.add, (), items, stage="") == items
        assert runner.map(operator.add, (), [], stage="") == []
        with pytest.raises(ZeroDivisionError):
            runner.map(operator.truediv, 1, [1, 0], stage="")


def test_a_large_array_is_sent_again_only_if_it_has_changed(cluster):
    array, sent = np.zeros(10**6), []
    with open_runner(cluster.address) as runner:
        for value in 1, 1, 2:
            array[0] = value
            assert runner.map(operator.getitem, array, [0], stage="") == [value]
            sent += [future.key for future in runner._sent.values()]
    assert sent[0] == sent[1] != sent[2]


def test_other_versions_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(clustering, "current_versions", lambda: {"reproscope": "0.0"})
    with pytest.raises(InputError, match="same release"), open_runner(cluster.address):
        pass


def test_cancelling_drops_the_tasks(cluster):
    """The server cancels a job by ending its process."""
    code = f"""import math, reproscope.compute.cluster
with reproscope.compute.cluster.open_runner({json.dumps(cluster.address)}) as runner:
    runner.map(math.comb, 10**5, [10**4] * 5000, stage="")"""
    with distributed.Client(cluster.address, set_as_default=False) as client:
        with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as job:
            eventually(lambda: any(client.processing().values()))
            job.terminate()
        assert job.returncode == -signal.SIGTERM
        eventually(lambda: not any(client.processing().values()), 10)


def test_a_slow_download_is_waited_for(cluster, monkeypatch):
    monkeypatch.setattr(clustering, "_CHECK_SECONDS", 0.05)
    with open_runner(cluster.address) as runner:
        (array,) = runner.map(np.full, 2 * 10**7, [1.0], stage="")
    assert array.sum() == 2 * 10**7


def test_a_paused_worker_is_not_counted(cluster, monkeypatch):
    def set_status(name):
        def change(dask_worker):
            dask_worker.status = distributed.Status[name]

        client.run(change)
        workers = lambda: client.scheduler_info(n_workers=-1)["workers"].values()  # noqa: E731
        eventually(lambda: all(worker["status"] == name for worker in workers()))

    monkeypatch.setattr(clustering, "NO_WORKER_SECONDS", 0)
    with distributed.Client(cluster.address, set_as_default=False) as client:
        set_status("paused")
        try:
            with pytest.raises(InputError, match="paused"), open_runner(cluster.address):
                pass
        finally:
            set_status("running")


def test_a_worker_without_reproscope_is_named(cluster):
    def hide(hidden):
        name = "reproscope.compute.cluster"
        if hidden:
            sys.modules[name] = None
        else:
            del sys.modules[name]

    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.run(hide, True)
        try:
            with pytest.raises(InputError, match="Install it on"), open_runner(cluster.address):
                pass
        finally:
            client.run(hide, False)


def test_a_worker_killed_mid_job_changes_no_number(cluster, tmp_path):
    def progress(stage, done, total):
        if done == 1 and total >= 4:
            cluster.workers[0].kill()

    with open_runner(cluster.address, progress) as runner:
        assert_same_numbers(Study("agreement", resamples=1000), runner, tmp_path)
    assert cluster.workers[0].wait(20) == -signal.SIGKILL


def test_losing_every_worker_or_the_scheduler_ends_the_job(cluster, monkeypatch):
    monkeypatch.setattr(clustering, "NO_WORKER_SECONDS", 0)
    with (
        pytest.raises(InputError, match="stopped answering"),
        open_runner(cluster.address) as runner,
    ):
        for worker in cluster.workers:
            worker.kill(), worker.wait()
        with pytest.raises(InputError, match="no worker"):
            runner.map(operator.add, 1, [1], stage="")
        runner.progress = lambda *_: cluster.scheduler.kill()
        monkeypatch.undo()
        runner.map(operator.add, 1, [1], stage="")


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(clustering, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"), open_runner(address):
            pass
