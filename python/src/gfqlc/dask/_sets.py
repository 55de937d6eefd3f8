"""Shares sets of parameters among batches, and joins the answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from gfqlc import errors
from gfqlc._frames import JSON_KEY, ArrowSource, Frame, source_of
from gfqlc._results import Batch, Origin, Rows, _one_batch
from gfqlc.dask._columns import conformed, united

# A batch is large enough to repay its task, and small enough to travel inside that.
_LEAST_SETS, _MOST_BYTES = 1 << 10, 1 << 22


def table_of(frame: Frame) -> pa.Table:
    source = source_of(frame)
    if not isinstance(source, ArrowSource):
        raise errors.UnsupportedError("columns on a GPU cannot be sent to a cluster")
    return source.table


def shares_of(sets: pa.Table, threads: int) -> list[pa.Table]:
    count = max(min(threads, len(sets) // _LEAST_SETS), -(-sets.nbytes // _MOST_BYTES), 1)
    bounds = [len(sets) * i // count for i in range(count + 1)]
    # A pickled slice would take all of the table's memory along.
    return [_copy(sets.slice(start, end - start)) for start, end in zip(bounds, bounds[1:])]


def _copy(table: pa.Table) -> pa.Table:
    columns = [pa.concat_arrays(column.chunks) if column.num_chunks else column for column in table.columns]
    return pa.Table.from_arrays(columns, schema=table.schema)


def _own_fields(table: pa.Table) -> pa.Schema:
    """A batch whose parameter is null throughout does not know its type, which must have no say in that of the others."""
    vague = (
        JSON_KEY in (field.metadata or ()) and cells.null_count == len(cells) for field, cells in zip(table.schema, table.columns)
    )
    return pa.schema(pa.field(field.name, pa.null()) if is_vague else field for field, is_vague in zip(table.schema, vague))


def joined(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    tables = [batch.rows.to_arrow() for batch in batches]
    if any(not table.schema.equals(tables[0].schema, check_metadata=True) for table in tables):
        schema = united([_own_fields(table) for table in tables])
        tables = [conformed(table, schema) for table in tables]
    offsets: Any = np.zeros(sum(map(len, batches)) + 1, np.int64)
    failures: dict[int, errors.Error] = {}
    first = 0
    for batch in batches:
        np.add(batch.offsets.to_numpy()[1:], offsets[first], out=offsets[first + 1 : first + 1 + len(batch)])
        failures |= {first + i: error for i, error in batch.errors.items()}
        first += len(batch)
    rows = Rows(_one_batch(pa.concat_tables(tables)), Origin(batches[0].rows._origin.library, {}))
    return Batch(rows, pa.array(offsets), failures)
