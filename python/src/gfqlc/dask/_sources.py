"""Cuts the frames and files that a graph is made of into pieces, which tasks read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from distributed import Client

from gfqlc import errors
from gfqlc._frames import Frame
from gfqlc.dask._sets import table_of
from gfqlc.dask._worker import conserve_memory

Path = str | os.PathLike[str]

# Pieces that are cut here have about this size in memory. A row group is never cut.
_PIECE_BYTES = 1 << 23


@dataclass
class Source:
    #: Each gives a frame.
    pieces: list[Delayed]
    #: An estimate of the bytes of all pieces.
    size: int
    #: pandas' type for each column, if that is where the rows come from.
    dtypes: dict[str, Any]


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _size_of(frame: Frame) -> int:
    return int(table_of(frame).nbytes)


def _dtypes_of(frame: Frame) -> dict[str, Any]:
    dtypes = getattr(frame, "dtypes", None)
    return {str(name): dtype for name, dtype in dtypes.items()} if hasattr(dtypes, "items") else {}  # type: ignore[union-attr]


def source_from(client: Client, rows: Frame | Path | Sequence[Path]) -> Source:
    if is_dask_collection(rows):
        pieces = rows.to_delayed()  # type: ignore[union-attr]
        samples = client.gather(client.compute([delayed(_size_of)(pieces[i]) for i in {0, len(pieces) // 2}]))
        return Source(pieces, max(samples) * len(pieces), _dtypes_of(rows))
    if _is_path(rows) or isinstance(rows, list | tuple) and rows and all(map(_is_path, rows)):
        return _parquet(rows)
    table = table_of(rows)
    cuts = np.array_split(np.arange(len(table)), 1 + table.nbytes // _PIECE_BYTES)
    return Source([delayed(table.take(cut), traverse=False) for cut in cuts], table.nbytes, _dtypes_of(rows))


def _read(fragment: pa.dataset.Fragment, schema: pa.Schema) -> pa.Table:
    conserve_memory()
    return fragment.to_table(schema=schema, use_threads=False)


def _located(path: Path) -> str:
    return str(path) if "://" in str(path) else os.path.abspath(path)


def _parquet(paths: Any) -> Source:
    try:
        located = _located(paths) if _is_path(paths) else list(map(_located, paths))
        dataset = pa.dataset.dataset(located, format="parquet", partitioning="hive")
        files = list(dataset.get_fragments())
        # A dataset has the columns of its first file alone.
        schema = pa.unify_schemas([dataset.schema, *(file.physical_schema for file in files)], promote_options="permissive")
    except (OSError, pa.ArrowException) as error:
        raise errors.FileError(f"cannot read {paths} as Parquet: {error}") from None
    schema = pa.schema(field for field in schema if not field.name.startswith("__index_level_"))
    rows = sum(file.metadata.num_rows for file in files)
    if not rows:
        return Source([delayed(schema.empty_table(), traverse=False)], 0, {})
    # The sizes that a file states are those of its encoded pages, which can be a small part of what they decode to.
    sample = dataset.replace_schema(schema).head(1 << 12)
    width = sample.nbytes / len(sample)
    pieces = []
    for file in files:
        groups, size = [], 0.0
        for group in file.row_groups:
            groups.append(group.id)
            if (size := size + width * group.num_rows) >= _PIECE_BYTES or group.id == file.num_row_groups - 1:
                pieces.append(delayed(_read)(file.subset(row_group_ids=groups), schema))
                groups, size = [], 0.0
    return Source(pieces, int(width * rows), {})
