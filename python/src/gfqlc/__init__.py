"""Graph queries on data frames, each as one GPU kernel. Without a GPU, the same kernels run on the CPU."""

from gfqlc._graph import Graph, Prepared
from gfqlc._library import Device
from gfqlc._results import Batch, Rows, Subgraph
from gfqlc._tensors import Tensor
from gfqlc.errors import (
    AbsentNameWarning,
    ArgumentError,
    ClosedError,
    DataError,
    DeviceError,
    Error,
    ExecutionError,
    FileError,
    ForkError,
    InternalError,
    LostError,
    OutOfMemoryError,
    QueryError,
    QueryTimeoutError,
    UnsupportedError,
)

__all__ = [
    "AbsentNameWarning",
    "ArgumentError",
    "Batch",
    "ClosedError",
    "DataError",
    "Device",
    "DeviceError",
    "Error",
    "ExecutionError",
    "FileError",
    "ForkError",
    "Graph",
    "InternalError",
    "LostError",
    "OutOfMemoryError",
    "Prepared",
    "QueryError",
    "QueryTimeoutError",
    "Rows",
    "Subgraph",
    "Tensor",
    "UnsupportedError",
]
