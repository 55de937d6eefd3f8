"""Gives the pieces of a frame one type for each column, and hashes cells alike whatever type a piece has them in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gfqlc._frames import JSON_KEY, column_to_list
from gfqlc._values import encode_value


def is_json(field: pa.Field) -> bool:
    return JSON_KEY in (field.metadata or ())


def _united_field(fields: Sequence[pa.Field]) -> pa.Field:
    if not any(map(is_json, fields)):
        try:
            return (
                pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive")
                .field(0)
                .with_nullable(True)
            )
        except pa.ArrowException:
            pass
    return pa.field(fields[0].name, pa.large_string(), metadata={JSON_KEY: b""})


def united(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Returns the columns that hold those of all pieces. Values of unrelated types are JSON, as they would be in one frame."""
    return pa.schema(_united_field([schema.field(name) for schema in schemas]) for name in schemas[0].names)


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Returns a piece with the types that `united` has given, and nulls for the columns that it lacks."""
    columns = []
    for field in schema:
        cells = table[field.name] if field.name in table.schema.names else None
        if cells is None or cells.null_count == len(cells):
            cells = pa.nulls(len(table), field.type)
        elif is_json(field) and not is_json(own := table.field(field.name)):
            values = column_to_list(own, cells)
            cells = pa.array([None if value is None or value != value else encode_value(value) for value in values], field.type)
        columns.append(cells.cast(field.type, safe=False))
    return pa.Table.from_arrays(columns, schema=schema)


def family_of(type: pa.DataType) -> str:
    """Equal keys have equal hashes if their types are of one family."""
    if pa.types.is_integer(type) or pa.types.is_floating(type):
        return "numbers"
    return "strings" if pa.types.is_large_string(type) else str(type)


def hashes_of(cells: Any) -> Any:
    """Returns 64 bits for each cell of a column without nesting. They are the same in every process."""
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    if isinstance(cells.type, pa.BaseExtensionType):
        cells = cells.storage
    if cells.null_count == len(cells):
        return np.zeros(len(cells), np.uint64)
    if pa.types.is_integer(cells.type):
        return pd.util.hash_array(cells.fill_null(0).to_numpy().astype(np.int64, copy=False))
    if pa.types.is_floating(cells.type):
        floats = cells.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
        whole = (floats == np.trunc(floats)) & (np.abs(floats) < 2.0**63)
        bits = np.where(np.isnan(floats), 0, floats.view(np.int64))
        return pd.util.hash_array(np.where(whole, np.where(whole, floats, 0).astype(np.int64), bits))
    distinct = cells.dictionary_encode()
    hashes = pd.util.hash_array(distinct.dictionary.to_numpy(zero_copy_only=False), categorize=False)
    return hashes[distinct.indices.fill_null(0).to_numpy()]


def owners_of(keys: Any, partitions: int) -> Any:
    return (hashes_of(keys) % np.uint64(partitions)).astype(np.min_scalar_type(partitions))


def grouped(owners: Any, partitions: int) -> list[Any]:
    """Returns the positions that each partition owns, ascending. An owner past the last partition stands for none."""
    bounds: Any = np.cumsum(np.bincount(owners, minlength=partitions))[:partitions]
    return np.split(np.argsort(owners, kind="stable"), bounds)[:partitions]


def as_keys(cells: Any, type: pa.DataType) -> Any:
    """Returns endpoints in the type of the keys, with null for what no key could equal, such as NaN."""
    if cells.type == type:
        return cells
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), type)
    keys = cells.cast(type, safe=False)
    signs = (pc.less(side.cast(pa.float64(), safe=False), 0) for side in (keys, cells))
    return pc.if_else(pc.and_(pc.equal(keys.cast(cells.type, safe=False), cells), pc.equal(*signs)), keys, None)


def plain(keys: Any) -> Any:
    """Returns keys as pyarrow's kernels take them, which is without an extension type such as UUID."""
    return keys.cast(keys.type.storage_type) if isinstance(keys.type, pa.BaseExtensionType) else keys


def typed(keys: Any, type: pa.DataType) -> Any:
    """Undoes `plain`."""
    return type.wrap_array(keys) if isinstance(type, pa.BaseExtensionType) else keys
