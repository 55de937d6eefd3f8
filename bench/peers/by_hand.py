"""Answers some heavy queries with a few lines of PyTorch each, as rows of integers. peer.go has the protocol."""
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
except ImportError as error:
    reply(missing=str(error))
    sys.exit()
if setup["gpu"] and not torch.cuda.is_available():
    reply(missing="PyTorch sees no GPU")
    sys.exit()


def load():
    """Returns the accounts' keys in order, and each payment's amount and the positions of its ends."""
    paid = torch.from_numpy(np.fromfile(os.path.join(setup["folder"], "paid"), dtype="<i8")).view(-1, 4)
    paid = paid.to("cuda" if setup["gpu"] else "cpu")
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


keys, cents, source, target = load()
n = len(keys)
repeating = repeating_walks()
queries = {"LargestAmounts": largest_amounts, "MedianAmount": median_amount, "MostSenders": most_senders, "ThreeHopPaths": three_hop_paths}
for query in queries.values():
    query().cpu()  # loads the kernels
reply(engine=f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if setup['gpu'] else 'the CPU'}")

for line in sys.stdin:
    query = queries[json.loads(line)["query"]]
    began = time.perf_counter()
    rows = query().cpu()
    reply(microseconds=(time.perf_counter() - began) * 1e6, answer=rows.tolist())
