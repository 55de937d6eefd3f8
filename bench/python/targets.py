"""Times gfqlc from Python, results included, and with --peer pygraphistry beside it. docs/python.md has the figures.

python bench/python/targets.py [--peer polars] [--scale 0.01] [count] [chain] [seeded] [pagerank] [load]
"""

import argparse
import importlib
import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import gfqlc
import gfqlc.graphistry

random = np.random.default_rng(1)


def uniform(edges: int, degree: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns edges whose ends are drawn at random, and nodes with a score from 0 to 1."""
    count = edges // degree
    ends = {name: random.integers(count, size=edges) for name in ("src", "dst")}
    return pd.DataFrame(ends, copy=False), pd.DataFrame({"id": np.arange(count), "score": random.random(count)})


def measure(name: str, calls: Iterable[Callable[[], object]], seconds: float = 0.7) -> None:
    """Prints the median time of the calls after the first, which warms up, unless it is too slow for that to matter."""
    times, until = [], float("inf")
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if start > until or times[0] > 4:
            break
        until = min(until, time.perf_counter() + seconds)
    counted = times[1:] or times
    median = statistics.median(counted)
    print(f"{name:58} {median * 1e6:12,.1f} µs   ({len(counted)} calls; first {times[0] * 1e3:,.0f} ms)", flush=True)


def seeds(nodes: pd.DataFrame, each: int | None = None) -> Iterator[Any]:
    while True:
        yield random.integers(len(nodes), size=each).tolist() if each else int(random.integers(len(nodes)))


def plottable(edges: Any, nodes: Any) -> Any:
    import graphistry

    return graphistry.edges(edges, "src", "dst").nodes(nodes, "id")


def peers(edges: pd.DataFrame, nodes: pd.DataFrame) -> Iterator[tuple[str, str, Any]]:
    """Yields a name, an engine of pygraphistry, and a graph with that engine's frames: first without indexes, then with."""
    for engine in options.peer:
        convert = importlib.import_module(engine).DataFrame
        g = plottable(convert(edges), convert(nodes))
        yield engine, engine, g
        if hasattr(g, "gfql_index_all"):
            yield f"indexed {engine}", engine, g.gfql_index_all(engine=engine)


def noting(call: Callable[[], Any], results: list[Any]) -> Iterator[Callable[[], object]]:
    yield lambda: results.append(call())
    yield from itertools.repeat(call)


def count() -> None:
    edges, nodes = uniform(int(4e6 * options.scale), 16)
    text = "MATCH (a {id: $id})-->()-->(c) RETURN count(*) AS paths"
    for resident in (True, False):
        mode = "resident" if resident else "launched"
        with gfqlc.Graph(edges, nodes, device=gfqlc.Device(resident=resident)) as g:
            paths = g.prepare(text)
            measure(f"2-hop count, prepared, {mode}", (lambda f=paths, i=i: f(id=i).scalar() for i in seeds(nodes)), 0.3)
            before, texts = g.describe()["compiled"], (text.replace("$id", str(seed)) for seed in seeds(nodes))
            measure(f"2-hop count, new text each time, {mode}", (lambda g=g, t=t: g.query(t).scalar() for t in texts), 0.3)
            print("  kernels compiled for those texts:", g.describe()["compiled"] - before)


def two_hops(name: str, edges: pd.DataFrame, nodes: pd.DataFrame, each: int | None, devices: list[str]) -> None:
    from graphistry import e_forward, is_in, n

    def chain(g: Any, engine: str, seed: Any) -> Callable[[], Any]:
        return partial(g.gfql, [n({"id": is_in(seed) if each else seed}), e_forward(hops=2), n()], engine=engine)

    def hop(g: Any, engine: str, seed: Any) -> Callable[[], Any]:
        return partial(g.hop, type(g._nodes)({"id": seed if each else [seed]}), hops=2, engine=engine)

    g, sample = plottable(edges, nodes), next(seeds(nodes, each))
    for device in devices:
        gfqlc.graphistry.install(device=device)
        measure(f"{name}, gfqlc on {device}", (chain(g, "gfqlc", seed) for seed in seeds(nodes, each)))
    ours = chain(g, "gfqlc", sample)()
    print(f"  {len(ours._nodes):,} nodes, {len(ours._edges):,} edges")
    for form, engine, peer in peers(edges, nodes):
        for way in hop, chain:
            theirs: list[Any] = []
            measure(f"{name}, {way.__name__} on {form}", noting(way(peer, engine, sample), theirs))
            assert (len(theirs[0]._edges), theirs[0]._edges["dst"].sum()) == (len(ours._edges), ours._edges["dst"].sum())


def chain() -> None:
    two_hops("seeded 2-hop chain", *uniform(int(1e6 * options.scale), 8), None, ["auto", "cpu"])


def pagerank() -> None:
    from graphistry import Chain, call, e_forward, gt, let, n, ref

    edges, nodes = uniform(int(30e6 * options.scale), 10)
    gfqlc.graphistry.install()

    steps = [
        n({"score": gt(0.5)}),
        e_forward(),
        n({"score": gt(0.5)}),
        call("compute_igraph", {"alg": "pagerank"}),
    ]
    query = let({"ranked": Chain(steps), "top": ref("ranked", [n({"pagerank": gt(5 / len(nodes))})])})
    g = plottable(edges, nodes)
    measure("filter, PageRank, filter, gfqlc", itertools.repeat(partial(g.gfql, query, engine="gfqlc")))
    ours = g.gfql(query, engine="gfqlc")
    print(f"  {len(ours._nodes):,} nodes")
    for form, engine, peer in peers(edges, nodes):
        theirs: list[Any] = []
        measure(f"filter, PageRank, filter, {form} and igraph", noting(partial(peer.gfql, query, engine=engine), theirs))
        assert set(theirs[0]._nodes["id"]) == set(ours._nodes["id"])


def seeded() -> None:
    two_hops("2 hops from 10,000 seeds", *uniform(int(30e6 * options.scale), 10), 10_000, ["auto"])


def load() -> None:
    edges, nodes = uniform(int(32e6 * options.scale), 16)
    text = "MATCH (a {id: 1})-->()-->(c) RETURN count(DISTINCT c)"
    measure("from frames to the first answer", [lambda: gfqlc.Graph(edges, nodes).query(text).scalar()] * 4, 60)


parts = {part.__name__: part for part in (load, count, chain, seeded, pagerank)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
parser.add_argument("--peer", action="append", default=[], choices=["polars", "pandas"], help="time pygraphistry on it too")
parser.add_argument("--scale", type=float, default=1, help="multiplies the number of edges")
options = parser.parse_args()
for part in options.parts:
    parts[part]()
