"""Serves GFQL chains from pygraphistry, each in the fastest way that gives its answer. peer.go has the protocol."""

import importlib.util
import json
import sys
import time
from functools import partial

replies, sys.stdout = sys.stdout, sys.stderr


def reply(**fields):
    print(json.dumps(fields), file=replies, flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import graphistry
    import numpy as np
    from graphistry import e_forward, is_in, n
    from graphistry.Engine import Engine
except ImportError as error:
    reply(missing=str(error))
    sys.exit()

RANGES = {
    "TwoHops": {"hops": 2},
    "ThreeHops": {"hops": 3},
    "FixedPoint": {"to_fixed_point": True},
    "OneHopFromMany": {"hops": 1},
    "TwoHopsFromMany": {"hops": 2},
}
links = np.fromfile(setup["links"], dtype="<i4").reshape(-1, 2).astype(np.int64)


def ways_on(engine):
    """Returns each way to ask an engine, by its name, as a function of a range of hops and a list of seeds."""
    frames = importlib.import_module(engine)
    nodes = frames.DataFrame({"id": np.arange(setup["vertices"])})
    edges = frames.DataFrame({"src": links[:, 0].copy(), "dst": links[:, 1].copy()})
    graph = graphistry.edges(edges, "src", "dst").nodes(nodes, "id")
    graphs = {f"{engine} {frames.__version__}": graph}
    if hasattr(graph, "gfql_index_all"):
        graphs[f"indexed {engine} {frames.__version__}"] = graph.gfql_index_all(engine=engine)

    def chain(graph, hops, seeds):
        start = n({"id": seeds[0] if len(seeds) == 1 else is_in(seeds)})
        return graph.gfql([start, e_forward(**hops), n()], engine=engine)

    def hop(graph, hops, seeds):
        return graph.hop(nodes=frames.DataFrame({"id": seeds}), direction="forward", engine=engine, **hops)

    methods = {"hop()": hop, "gfql()": chain}
    return {f"{method} on {name}": partial(methods[method], graphs[name]) for name in graphs for method in methods}


def call(way, query, params):
    seeds = params["seeds"] if "seeds" in params else [params["seed"]]
    began = time.perf_counter()
    result = way(RANGES[query], seeds)
    return (time.perf_counter() - began) * 1e6, digest(result)


def digest(result):
    columns = result._nodes["id"], result._edges["src"], result._edges["dst"]
    ids, src, dst = (column.to_numpy().astype(np.uint64) + np.uint64(1) for column in columns)
    return {"Nodes": len(ids), "NodeSum": int((ids * ids).sum()), "Edges": len(src), "EdgeSum": int((src * src * dst).sum())}


def fastest(query, params, answer):
    """Returns the name of the fastest way that gives the answer."""
    times = {}
    for name, way in ways.items():
        try:
            took, got = call(way, query, params)
        except NotImplementedError:
            continue
        if got == answer:
            # A first call warms up, which matters only to a short one.
            again = 3 if took < 5e5 else 0
            times[name] = min([took] + [call(way, query, params)[0] for _ in range(again)])
    if not times:
        sys.exit(f"no engine of pygraphistry gives the answer to {query}")
    return min(times, key=times.get)


# The engines that work on one machine's frames, each named after its library.
known = {engine.value for engine in Engine}
ways = {}
for library in ("cudf", "polars", "pandas"):
    if library in known and importlib.util.find_spec(library):
        ways |= ways_on(library)
best = {query: fastest(query, sample["params"], sample["answer"]) for query, sample in setup["samples"].items()}
uses = (f"{name} for {', '.join(q for q in best if best[q] == name)}" for name in dict.fromkeys(best.values()))
reply(engine=f"pygraphistry {graphistry.__version__}: {'; '.join(uses)}")

for line in sys.stdin:
    request = json.loads(line)
    microseconds, answer = call(ways[best[request["query"]]], request["query"], request["params"])
    reply(microseconds=microseconds, answer=answer)
