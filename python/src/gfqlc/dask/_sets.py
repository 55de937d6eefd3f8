"""Shares sets of parameters among batches, and joins the answers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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


def _narrow(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Gives integers the fewest bytes that hold them. Short queries spend most of their time in Dask's copies of those."""
    if cells.type != pa.int64():
        return cells
    low, high = (bound.as_py() or 0 for bound in pc.min_max(cells).values())
    kinds = pa.int8(), pa.int16(), pa.int32(), pa.int64()
    return cells.cast(next(kind for kind in kinds if max(~low, high).bit_length() < kind.bit_width), safe=False)


def _narrowed(table: pa.Table) -> pa.Table:
    columns = [_narrow(column) for column in table.columns]
    return pa.table(columns, pa.schema(field.with_type(column.type) for field, column in zip(table.schema, columns)))


def shares_of(sets: pa.Table, threads: int) -> list[pa.Table]:
    sets = _narrowed(sets)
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


class PackedBatch:
    """The answer to a share, as it travels."""

    def __init__(self, batch: Batch) -> None:
        table = batch.rows.to_arrow()
        self.schema, self.rows, self.errors = table.schema, _narrowed(table), batch.errors
        self.library = batch.rows._origin.library
        #: The number of rows of each set.
        self.counts = _narrow(pc.subtract(batch.offsets[1:], batch.offsets[:-1]))


def joined(batches: Sequence[PackedBatch]) -> Batch:
    tables = [batch.rows.cast(batch.schema) for batch in batches]
    if any(not table.schema.equals(tables[0].schema, check_metadata=True) for table in tables):
        schema = united([_own_fields(table) for table in tables])
        tables = [conformed(table, schema) for table in tables]
    failures: dict[int, errors.Error] = {}
    first = 0
    for batch in batches:
        failures |= {first + i: error for i, error in batch.errors.items()}
        first += len(batch.counts)
    offsets = np.concatenate([[0], *(batch.counts.to_numpy() for batch in batches)], dtype=np.int64)
    table = pa.concat_tables(tables)
    pieces = table.to_batches()
    rows = Rows(pieces[0] if len(pieces) == 1 else _one_batch(table), Origin(batches[0].library, {}))
    return Batch(rows, pa.array(offsets.cumsum(out=offsets)), failures)
