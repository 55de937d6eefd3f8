"""Clusters of separate processes, and what the tests of gfqlc.dask ask of them."""

import contextlib
import os
import signal
import time

import pytest

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

# Long enough that only being stopped ends it.
SLOW = "MATCH (a {id: 1}) UNWIND range(1, 1000000) AS i UNWIND range(1, 1000000) AS j RETURN max((i * j + a.id) % 1000003)"


@contextlib.contextmanager
def started(workers=2, **options):
    options = {"threads_per_worker": 2, "memory_limit": 0, "dashboard_address": None, **options}
    with (
        # Some time after a death, a LocalCluster closes the nanny if its worker is away, even through a later death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1 hour"}),
        distributed.LocalCluster(n_workers=workers, host="127.0.0.1", processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def pids(client):
    return client.run(os.getpid, on_error="ignore")


def kill(client, *workers):
    """Waits until their nannies have started others. A nanny gives up if its worker dies while it is still starting."""

    def settled():
        nannies = client.cluster.workers.values()
        return all(nanny.process.status.name == "running" and nanny.pid not in (None, *victims) for nanny in nannies)

    victims = [pids(client)[worker] for worker in workers]
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: settled() and len(set(client.nthreads()) - set(workers)) == len(client.cluster.workers))


def stats(client, name):
    """Returns a figure of each worker's device."""

    def read():
        from gfqlc._library import device_of

        return device_of("auto").stats()[name]

    return list(client.run(read).values())


def held(client):
    """Returns all that the workers and the scheduler have of any graph."""
    on_workers = client.run(lambda dask_worker: [*dask_worker.plugins, *map(str, dask_worker.data)])
    on_scheduler = client.run_on_scheduler(
        lambda dask_scheduler: [*dask_scheduler.worker_plugins, *map(str, dask_scheduler.tasks)]
    )
    return [name for names in (on_scheduler, *on_workers.values()) for name in names if "gfqlc" in name]
