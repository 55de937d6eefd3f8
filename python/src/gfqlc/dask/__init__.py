"""Graphs on a Dask cluster: a replica on each worker for more calls, or partitions for a graph that no device holds."""

from gfqlc.dask._partitions import PartitionedGraph, partition
from gfqlc.dask._replicas import ReplicatedGraph, replicate

__all__ = ["PartitionedGraph", "ReplicatedGraph", "partition", "replicate"]
