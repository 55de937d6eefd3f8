"""Runs PageRank on PyTorch's CSR product, which on a GPU is cuSPARSE's, and times the product. peer.go has the protocol."""

import importlib.metadata
import json
import sys
import time
import warnings


def reply(**fields):
    print(json.dumps(fields), flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import numpy as np
    import torch
except ImportError as error:
    reply(missing=str(error))
    sys.exit()
if setup["gpu"] and not torch.cuda.is_available():
    reply(missing="PyTorch sees no GPU")
    sys.exit()

warnings.filterwarnings("ignore", message="Sparse")
DAMPING, PRODUCTS = 0.85, 20
n, device = setup["vertices"], torch.device("cuda" if setup["gpu"] else "cpu")
synchronize = torch.cuda.synchronize if setup["gpu"] else lambda: None


def load():
    """Returns the matrix, with 32-bit indexes and an entry for each link, and which vertices have no links."""
    links = torch.from_numpy(np.fromfile(setup["links"], dtype="<i4")).to(device).view(-1, 2).long()
    entries = (links[:, 1] * n + links[:, 0]).sort().values
    rows, columns = entries // n, entries % n
    offsets = torch.searchsorted(rows, torch.arange(n + 1, device=device))
    degrees = torch.bincount(columns, minlength=n).double()
    return torch.sparse_csr_tensor(offsets.int(), columns.int(), DAMPING / degrees[columns], (n, n)), degrees == 0


def pagerank(iterations):
    scores = torch.full((n,), 1 / n, dtype=torch.float64, device=device)
    for _ in range(iterations):
        scores = torch.mv(matrix, scores) + (1 - DAMPING + DAMPING * (scores * dangling).sum()) / n
    return scores


def time_product(vector):
    """Queues products back to back, so that Python's part overlaps with the GPU's."""
    synchronize()
    began = time.perf_counter()
    for _ in range(PRODUCTS):
        torch.mv(matrix, vector)
    synchronize()
    return (time.perf_counter() - began) * 1e6 / PRODUCTS


def library():
    if not setup["gpu"]:
        return "the CPU"
    for package in importlib.metadata.distributions():
        name = (package.name or "").replace("_", "-")
        if name == "nvidia-cusparse" or name.startswith("nvidia-cusparse-cu"):
            return f"cuSPARSE {package.version}"
    return f"the cuSPARSE of CUDA {torch.version.cuda}"


matrix, dangling = load()
time_product(pagerank(1))
reply(engine=f"PyTorch {torch.__version__} on {library()}, CSR, float64, 32-bit indexes")

for line in sys.stdin:
    scores = pagerank(json.loads(line)["params"]["iterations"])
    answer = {"mean": float((scores * torch.arange(n, device=device)).sum()), "squares": float((scores * scores).sum())}
    reply(microseconds=time_product(scores), answer=answer)
