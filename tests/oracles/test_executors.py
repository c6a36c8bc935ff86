import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import facetry as ft
import pytest
from facetry.sources.workers import processes

SPACE = {"x": (0, 10**6), "y": (0, 10**6)}


def target(x, y):
    return x > 1000 and 3 * x + y < 700_000


def is_right(rule):
    points = [(1000, 5), (1001, 5), (2000, 693_999), (2000, 694_000), (233_333, 0), (233_333, 1)]
    return len(rule.atoms) == 2 and all(rule(*point) == target(*point) for point in points)


def test_the_order_of_arrival_changes_nothing():
    threads = set()

    def watched(x, y):
        threads.add(threading.current_thread())
        return target(x, y)

    with ThreadPoolExecutor(4) as pool:
        spread = ft.learn(watched, SPACE, executor=pool)
    assert threading.current_thread() not in threads
    assert is_right(spread.rule) and spread == ft.learn(watched, SPACE, workers=4)


def test_workers_are_busy_at_the_same_time():
    barrier = threading.Barrier(4, timeout=30)
    with ThreadPoolExecutor(4) as pool:
        result = ft.learn(
            lambda x, y: barrier.wait() < 9,
            SPACE,
            examples=[(x, 0) for x in range(9)],
            executor=pool,
            max_calls=4,
        )
    assert (result.status, result.queries.membership) == ("stopped", 4)


@pytest.mark.parametrize("limit", [0, 7, 500])
def test_max_calls_is_met_exactly(limit):
    asked = []
    with ThreadPoolExecutor(4) as pool:
        result = ft.learn(lambda x, y: asked.append(x) or target(x, y), SPACE, executor=pool, max_calls=limit)
    assert result.queries.membership == len(asked) == limit


def test_a_time_limit_does_not_wait_for_a_worker():
    released = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        result = ft.learn(lambda x, y: released.wait(), SPACE, executor=pool, timeout=0.1)
        released.set()
    assert result.status == "stopped" and result.queries.membership <= 2


def test_a_task_that_the_executor_loses_is_sent_again():
    class Lossy(ThreadPoolExecutor):
        tasks = itertools.count()

        def submit(self, *task):
            return super().submit(*task) if next(self.tasks) % 50 else super().submit(divmod, 1, 0)

    with Lossy(4) as pool:
        assert is_right(ft.learn(target, SPACE, executor=pool).rule)


def test_faults_name_a_point():
    with ThreadPoolExecutor(2) as pool, pytest.raises(ft.OracleError, match=r"x=0.*ZeroDivisionError"):
        ft.learn(lambda x, y: y / x > 1, SPACE, executor=pool)
    with pytest.raises(ft.OracleError, match=r"no answer for \(x=.*shutdown"):
        ft.learn(target, SPACE, executor=pool)
    with processes(1) as pool:
        with pytest.raises(ft.OracleError, match=r"no answer for \(x=.*local object"):
            ft.learn(lambda x, y: True, SPACE, executor=pool)
        with pytest.raises(ft.OracleError, match=r"no answer for \(x=.*BrokenProcessPool"):
            ft.learn(os._exit, {"x": (1, 9)}, executor=pool)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_dask_cluster_in_which_a_worker_dies(tmp_path):
    from distributed import Client, LocalCluster

    fuse, calls = tmp_path / "fuse", tmp_path / "calls"
    fuse.touch()

    def fragile(x):
        with calls.open("a") as log:
            log.write(f"{os.getpid()}\n")
            late = log.tell() > 100
        if late and fuse.exists():
            fuse.unlink(missing_ok=True)
            os._exit(1)
        return x >= 37

    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, scheduler_kwargs=loopback, **settings) as cluster,
        Client(cluster) as client,
    ):
        with pytest.raises(ft.InputTypeError, match="get_executor"):
            ft.learn(target, SPACE, executor=client)
        result = ft.learn(
            fragile, {"x": (0, 99)}, executor=client.get_executor(), journal=tmp_path / "journal"
        )
    assert (result.status, str(result.rule)) == ("proved", "x >= 37") and not fuse.exists()
    workers = set(calls.read_text().split())
    assert len(workers) >= 2 and str(os.getpid()) not in workers
