"""Trains GraphSAGE on neighbourhoods that `algo.sample` draws. On a GPU, neither the edges nor the samples visit the host."""

import torch
from torch_geometric.nn import GraphSAGE

import gfqlc

NODES, EDGES, CLASSES, BATCH = 20_000, 200_000, 4, 512
device = "cuda" if gfqlc.Device().gpu is not None else "cpu"
torch.manual_seed(0)

# Edges stay within a class, and a node's own features say little about it.
ids = torch.arange(NODES, device=device)
classes = ids % CLASSES
features = torch.eye(CLASSES, device=device)[classes] + 2 * torch.randn(NODES, CLASSES, device=device)
sources = torch.randint(NODES, (EDGES,), device=device)
targets = (sources + CLASSES * torch.randint(NODES, (EDGES,), device=device)) % NODES
graph = gfqlc.Graph({"src": sources, "dst": targets}, {"id": ids})

SAMPLE = """
UNWIND range($first, $last) AS key
MATCH (root {id: key})
CALL algo.sample(root, {fanout: [10, 5], seed: $seed}) YIELD source, target
RETURN DISTINCT source.id AS node, target.id AS neighbour
"""

model = GraphSAGE(CLASSES, 32, num_layers=2, out_channels=CLASSES).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for step, first in enumerate(range(0, NODES - BATCH, BATCH)):
    columns = graph.tensors(SAMPLE, {"first": first, "last": first + BATCH - 1, "seed": step})
    messages = torch.stack([torch.from_dlpack(columns["neighbour"]), torch.from_dlpack(columns["node"])])
    roots = ids[first : first + BATCH]
    # The model sees only the sampled nodes, numbered from 0.
    nodes, numbers = torch.cat([roots, messages.flatten()]).unique(return_inverse=True)
    scores = model(features[nodes], numbers[BATCH:].view(2, -1))[numbers[:BATCH]]
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(scores, classes[roots]).backward()
    optimizer.step()
print(f"accuracy on the last batch: {(scores.argmax(1) == classes[roots]).float().mean():.2f}")
