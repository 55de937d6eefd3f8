"""Runs one algorithm of NetworKit or igraph, on all cores where it can use them. peer.go has the protocol."""

import importlib
import json
import os
import sys
import time
from typing import Any


def reply(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import numpy as np

    library = importlib.import_module(setup["library"].lower())
except ImportError as error:
    reply(missing=str(error))
    sys.exit()

n, links = setup["vertices"], np.fromfile(setup["links"], dtype="<i4").reshape(-1, 2)


def components(membership: list[int]) -> dict[str, int]:
    _, least, sizes = np.unique(np.array(membership), return_index=True, return_counts=True)
    return {"count": len(sizes), "sum": int((least * sizes).sum())}


def brokers(scores: list[float]) -> dict[str, Any]:
    return {"total": float(np.sum(scores)), "top": np.argsort(scores)[-100:].tolist()}


# Each algorithm has the call that is timed, and what makes an answer of its result.
if setup["library"] == "NetworKit":
    library.setNumberOfThreads(len(os.sched_getaffinity(0)))
    graph = library.Graph(n, directed=setup["directed"])
    graph.addEdges((links[:, 0].astype(np.uint64), links[:, 1].astype(np.uint64)))
    engine = f"NetworKit {library.__version__}, {library.getMaxNumberOfThreads()} threads"
    algorithms = {
        "strongly": (
            lambda _: library.components.StronglyConnectedComponents(graph).run(),
            lambda done: components(done.getPartition().getVector()),
        ),
        "Louvain": (
            lambda _: library.community.PLM(graph).run(),
            lambda done: {"modularity": library.community.Modularity().getQuality(done.getPartition(), graph)},
        ),
        "betweenness": (
            lambda sources: library.centrality.EstimateBetweenness(graph, len(sources), False, True).run(),
            lambda done: brokers(done.scores()),
        ),
    }
else:
    graph = library.Graph(n, links.astype(np.int64), directed=setup["directed"])
    engine = f"igraph {library.__version__}, which has one thread"
    algorithms = {
        "strongly": (lambda _: library.GraphBase.connected_components(graph, mode="strong"), components),
        "Louvain": (lambda _: graph.community_multilevel(), lambda done: {"modularity": done.modularity}),
        "betweenness": (lambda sources: graph.betweenness(sources=sources), brokers),
    }
reply(engine=engine)

request = json.loads(sys.stdin.readline() or sys.exit())
run, answer = algorithms[request["query"].split()[0]]
began = time.perf_counter()
result = run(request["params"]["sources"])
reply(microseconds=(time.perf_counter() - began) * 1e6, answer={})
sys.stdin.readline()
reply(answer=answer(result))
os._exit(0)  # freeing the graph would take seconds
