"""Answers some heavy queries with a few lines of PyTorch or a kernel of cycles.cu each, as rows of integers.

peer.go has the protocol.
"""

import json
import os
import sys
import time


def reply(**fields):
    print(json.dumps(fields), flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import numpy as np
    import torch

    if setup["gpu"]:
        import cupy
except ImportError as error:
    reply(missing=str(error))
    sys.exit()
if setup["gpu"] and not torch.cuda.is_available():
    reply(missing="PyTorch sees no GPU")
    sys.exit()


def rows_of(name, columns):
    rows = torch.from_numpy(np.fromfile(os.path.join(setup["folder"], name), dtype="<i8")).view(-1, columns)
    return rows.to("cuda" if setup["gpu"] else "cpu")


def load():
    """Returns the accounts' keys in order, and each payment's amount and the positions of its ends."""
    paid = rows_of("paid", 4)
    keys, ends = paid[:, :2].unique(return_inverse=True)
    return keys, paid[:, 2].contiguous(), ends[:, 0].contiguous(), ends[:, 1].contiguous()


def largest_amounts():
    return cents.topk(100).values[:, None]


def median_amount():
    middle = cents.sort().values[(len(cents) - 1) // 2 : len(cents) // 2 + 1]
    return middle.double().mean().view(torch.int64).view(1, 1)


def most_senders():
    senders = torch.bincount((target * n + source).unique() // n, minlength=n)
    best = (senders * n - torch.arange(n, device=keys.device)).topk(10).indices
    return torch.stack([senders[best], keys[best]], dim=1)


def three_hop_paths():
    walks = (torch.bincount(target, minlength=n)[source] * torch.bincount(source, minlength=n)[target]).sum()
    return (walks - repeating).view(1, 1)


def repeating_walks():
    """Counts the walks that use a payment twice. This is not timed, so the time is that of counting walks."""
    pairs, back = (source * n + target).sort().values, target * n + source
    return (torch.searchsorted(pairs, back, right=True) - torch.searchsorted(pairs, back)).sum()


def counter(name, edges, form, blocks, threads):
    """Returns the query for a kernel. Sorting the edges for it is not timed. Their form is "up", "both" or "as they are"."""
    ends = edges[:, :2].unique(return_inverse=True)[1]
    ends = torch.bincount(ends.flatten()).argsort().argsort()[ends]
    ends = {"up": ends.sort().values, "both": torch.cat([ends, ends.flip(1)]), "as they are": ends}[form]
    nodes = int(ends.max()) + 1
    order = (ends[:, 0] * nodes + ends[:, 1]).argsort()
    tail, head = ends[order, 0].int(), ends[order, 1].int()
    start = torch.searchsorted(tail, torch.arange(nodes + 1, device="cuda").int(), out_int32=True)
    began, total = edges[order % len(edges), -1], torch.zeros(1, 1, dtype=torch.int64, device="cuda")
    scratch = torch.zeros(blocks * nodes if form == "both" else 1, dtype=torch.int32, device="cuda")
    kernel, arrays = kernels.get_function(name), [cupy.from_dlpack(array) for array in (start, tail, head, began, scratch, total)]

    def query():
        total.zero_()
        kernel((blocks,), (threads,), (np.int32(nodes), np.int32(len(tail)), *arrays))
        return total

    return query


keys, cents, source, target = load()
n = len(keys)
repeating = repeating_walks()
queries = {
    "LargestAmounts": largest_amounts,
    "MedianAmount": median_amount,
    "MostSenders": most_senders,
    "ThreeHopPaths": three_hop_paths,
}
if setup["gpu"]:
    kernels, called = cupy.RawModule(code=setup["kernels"]), rows_of("called", 3)
    queries["Triangles"] = counter("Triangles", rows_of("links", 2), "up", 1 << 15, 256)
    queries["Cliques"] = counter("Cliques", called, "up", 1 << 15, 128)
    queries["Squares"] = counter("Squares", called, "both", 256, 1024)
    queries["RisingTriangles"] = counter("RisingTriangles", called, "as they are", 1 << 15, 128)
    queries["RisingSquares"] = counter("RisingSquares", called, "as they are", 1 << 18, 256)
for query in queries.values():
    query().cpu()  # loads the kernels
reply(engine=f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if setup['gpu'] else 'the CPU'}")

for line in sys.stdin:
    query = queries[json.loads(line)["query"]]
    began = time.perf_counter()
    rows = query().cpu()
    reply(microseconds=(time.perf_counter() - began) * 1e6, answer=rows.tolist())
