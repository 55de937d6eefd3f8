"""Times gfqlc.dask on a local cluster, and counts the bytes that cross loopback. docs/dask.md has the figures.

python bench/python/cluster.py [--workers 4] [--threads 1] [rounds] [traffic] [batch]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster

import gfqlc
from gfqlc.dask import partition, replicate

random = np.random.default_rng(1)


@contextmanager
def started(workers: int) -> Iterator[Client]:
    with LocalCluster(n_workers=workers, threads_per_worker=options.threads, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            yield client


def growth(meter: Callable[[], float], call: Callable[[], object], calls: int = 7) -> float:
    """Returns the median of what a call adds to a meter, after two that compile its kernels."""
    added = []
    for _ in range(2 + calls):
        before = meter()
        call()
        added.append(meter() - before)
    return statistics.median(added[2:])


seconds = partial(growth, time.perf_counter)
sent = partial(growth, lambda: psutil.net_io_counters(pernic=True)["lo"].bytes_sent, calls=3)


def rounds(workers: int) -> None:
    """Walks many paths side by side, so that every partition has a few keys in every round."""
    paths, short, long = 1024, 4, 14
    starts = np.arange(paths * long)
    edges = pd.DataFrame({"src": starts, "dst": starts + paths})
    query = f"MATCH (a)-[*1..$hops]->(b) WHERE a.id < {paths} RETURN count(b)"
    with started(workers) as client:
        for count in 1, 2, 8, 64:
            with partition(client, edges, npartitions=count) as g:
                assert g.query(query, {"hops": long}).scalar() == paths * long
                few, many = (seconds(partial(g.query, query, {"hops": hops})) for hops in (short, long))
                print(
                    f"{count:2} partitions: a round {(many - few) / (long - short) * 1e3:.1f} ms, {short} hops {few * 1e3:.0f} ms"
                )


def traffic(workers: int) -> None:
    """Widens the frontiers of one query. Each node of the first has its own edges, and each edge its own far end."""
    few, many = 1_000, 51_000
    query = "MATCH (a)-->(b) WHERE a.id < $starts RETURN count(b)"
    with started(workers) as client:
        for degree in 1, 16:
            ends = np.arange(4_000_000)  # Dask keeps a much smaller graph on one worker
            with partition(client, pd.DataFrame({"src": ends // degree, "dst": len(ends) + ends})) as g:
                assert g.query(query, {"starts": many}).scalar() == many * degree
                less, more = (sent(partial(g.query, query, {"starts": starts})) for starts in (few, many))
                print(f"a frontier node with {degree:2} edges: {(more - less) / (many - few):.0f} bytes")


def batch(_: int) -> None:
    nodes, sets = 250_000, 1_000_000
    edges = pd.DataFrame({name: random.integers(nodes, size=16 * nodes) for name in ("src", "dst")})
    keys = pd.DataFrame({"id": random.integers(nodes, size=sets)})
    queries = {
        "1-hop counts": "MATCH ({id: $id})-->() RETURN count(*)",
        "2-hop counts": "MATCH ({id: $id})-->()-->() RETURN count(*)",
        "distinct 2-hop ends": "MATCH ({id: $id})-->()-->(c) RETURN count(DISTINCT c)",
    }
    with gfqlc.Graph(edges) as local, started(1) as client, replicate(client, edges) as g:
        for name, query in queries.items():
            assert g.map(query, keys).rows.to_arrow() == local.batch(query, keys).rows.to_arrow()
            print(f"a million {name}: locally {seconds(partial(local.batch, query, keys)) * 1e3:.1f} ms")
            for client.direct_to_workers in False, True:
                there = seconds(partial(g.map, query, keys))
                print(f"  through one worker, with direct_to_workers={client.direct_to_workers}: {there * 1e3:.1f} ms")
        here, there = (seconds(partial(graph.query, queries["1-hop counts"], {"id": 1}), 50) for graph in (local, g))
        print(f"one set: locally {here * 1e3:.2f} ms, through one worker {there * 1e3:.2f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rounds, traffic, batch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--threads", type=int, default=1, help="those of each worker")
    options = parser.parse_args()
    print(gfqlc.Device())
    for part in options.parts:
        parts[part](options.workers)
