"""Serves GFQL chains from pygraphistry's fastest engine that runs here. peer.go has the protocol."""
import importlib.util
import json
import sys
import time

replies, sys.stdout = sys.stdout, sys.stderr


def reply(**fields):
    print(json.dumps(fields), file=replies, flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import graphistry
    import numpy as np
    from graphistry import e_forward, n
    from graphistry.Engine import Engine
except ImportError as error:
    reply(missing=str(error))
    sys.exit()

RANGES = {"TwoHops": {"hops": 2}, "ThreeHops": {"hops": 3}, "FixedPoint": {"to_fixed_point": True}}
links = np.fromfile(setup["links"], dtype="<i4").reshape(-1, 2).astype(np.int64)


def load(engine):
    frames = importlib.import_module(engine)
    nodes = frames.DataFrame({"id": np.arange(setup["vertices"])})
    edges = frames.DataFrame({"src": links[:, 0].copy(), "dst": links[:, 1].copy()})
    return engine, frames.__version__, graphistry.edges(edges, "src", "dst").nodes(nodes, "id")


def call(loaded, query, seed):
    engine, _, graph = loaded
    chain = [n({"id": seed}), e_forward(**RANGES[query]), n()]
    began = time.perf_counter()
    result = graph.gfql(chain, engine=engine)
    return (time.perf_counter() - began) * 1e6, result


def digest(result):
    columns = result._nodes["id"], result._edges["src"], result._edges["dst"]
    ids, src, dst = (column.to_numpy().astype(np.uint64) + np.uint64(1) for column in columns)
    return {"nodes": len(ids), "nodeSum": int((ids * ids).sum()), "edges": len(src), "edgeSum": int((src * src * dst).sum())}


# The engines that work on one machine's frames, each named after its library.
known = {engine.value for engine in Engine}
candidates = [load(name) for name in ("cudf", "polars", "pandas") if name in known and importlib.util.find_spec(name)]
fastest = min(candidates, key=lambda loaded: min(call(loaded, "ThreeHops", seed)[0] for seed in range(3)))
reply(engine=f"pygraphistry {graphistry.__version__}, engine {fastest[0]} {fastest[1]}")

for line in sys.stdin:
    request = json.loads(line)
    microseconds, result = call(fastest, request["query"], request["params"]["seed"])
    reply(microseconds=microseconds, answer=digest(result))
