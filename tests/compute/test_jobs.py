import os
import signal
import threading
from concurrent.futures import Future
from functools import partial

import psutil
import pytest

from reproscope.compute.jobs.queue import MAX_WAITING, JobQueue
from reproscope.compute.jobs.workers import Workers
from reproscope.data.errors import InputError
from tests.server import eventually


class Puppets:
    """Workers whose work is a name, and ends when the test says so."""

    def __init__(self):
        self.attempts = []

    def use(self, action):
        return action(self)

    def schedule(self, name):
        self.attempts.append((name, Future()))
        return self.attempts[-1][1]

    def running(self):
        return {name: future for name, future in self.attempts if not future.done()}

    def expect(self, *names):
        eventually(lambda: self.running().keys() == set(names), 20)
        return self.running()


def submit(queue, name, watcher="me", work=None, tidy=lambda: None):
    return queue.submit(name, work or name, watcher, tidy)


@pytest.fixture
def puppets():
    return Puppets()


def test_identical_requests_share_a_job_until_the_last_leaves(puppets):
    queue = JobQueue(puppets)
    job = submit(queue, "a", "me")
    assert submit(queue, "a", "you") is job
    queue.cancel("a", "me")
    queue.hand_over("a", "you", "them")
    assert [queue.find("a", who) for who in ("me", "you", "them")] == [None, None, job]
    puppets.expect("a")
    queue.cancel("a", "them")
    assert job.finished.wait(20) and job.error is None
    assert [future.cancelled() for _, future in puppets.attempts] == [True]


def test_a_failure_is_shown_until_it_is_tried_again(puppets):
    queue = JobQueue(puppets)
    job = submit(queue, "a", "me")
    puppets.expect("a")["a"].set_exception(TimeoutError("with private details"))
    assert job.finished.wait(20)
    assert "fault of its own (TimeoutError)" in queue.find("a", "me").error
    again = submit(queue, "a", "you")
    assert queue.find("a", "me") is again and again.error is None
    queue.cancel("a", "me"), queue.cancel("a", "you")


def test_the_queue_is_bounded_and_keeps_its_order(puppets):
    queue = JobQueue(puppets, express_seconds=3600)
    jobs = [submit(queue, str(n)) for n in range(3 + MAX_WAITING)]
    with pytest.raises(InputError, match="waiting already"):
        submit(queue, "one more")
    assert submit(queue, "9", "you") is jobs[9]
    assert [queue.jobs_ahead(job) for job in jobs[2:5]] == [None, 3, 4]
    queue.cancel("3", "me")
    puppets.expect("0", "1", "2")["0"].set_result(None)
    puppets.expect("1", "2", "4")
    assert [job.lane for job in (jobs[2], jobs[4])] == ["regular", "express"]


def test_long_jobs_starve_no_short_one_and_keep_their_turn(puppets):
    queue = JobQueue(puppets, express_seconds=0)
    long = [submit(queue, name) for name in "abc"]
    eventually(lambda: long[2].too_long_for_express and long[2].lane is None, 20)
    queue._express_seconds = 3600
    short = submit(queue, "short")
    puppets.expect("a", "b", "short")["short"].set_result(None)
    assert short.finished.wait(20)
    puppets.expect("a", "b")["a"].set_result(None)
    puppets.expect("b", "c")["c"].set_result(None)
    assert long[2].finished.wait(20) and long[2].error is None


@pytest.fixture(scope="module")
def queue():
    workers = Workers(2, int)
    yield JobQueue(workers)
    workers.stop()


def test_a_dying_worker_fails_only_its_own_job(queue):
    other = submit(queue, "other", work=signal.pause)
    eventually(lambda: other.future and other.future.running())
    dying = submit(queue, "dying", work=partial(signal.raise_signal, signal.SIGKILL))
    assert dying.finished.wait(60) and "died" in dying.error
    assert other.future.running()
    assert queue.call(partial(pow, 2, 3)) == 8
    queue.cancel("other", "me")
    assert other.finished.wait(60)


def test_a_worker_that_died_while_idle_fails_nothing(queue):
    pid = queue.call(os.getpid)
    os.kill(pid, signal.SIGKILL)
    assert queue.call(os.getpid) != pid


def test_a_cancelled_job_is_tidied_only_once_its_process_is_gone(queue):
    pid, seen, tidied = queue.call(os.getpid), [], threading.Event()
    job = submit(
        queue,
        "a",
        work=signal.pause,
        tidy=lambda: (seen.append(psutil.pid_exists(pid)), tidied.set()),
    )
    eventually(lambda: job.future and job.future.running())
    queue.cancel("a", "me")
    assert tidied.wait(60) and seen == [False]
