"""Sends each node to the partition that owns its key, and each edge to the owners of both its ends.

Dask's shuffle carries the rows. To it a share is one cell of bytes, so no type is converted.
"""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import dask.config
import dask.dataframe
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.delayed import Delayed, delayed

from gfqlc import errors
from gfqlc._frames import REFUSAL_KEY, Frame
from gfqlc.dask._columns import as_keys, conformed, family_of, grouped, hashes_of, is_json, owners_of, plain, typed, united
from gfqlc.dask._part import Layout, Names, Ordered, Part
from gfqlc.dask._sets import table_of
from gfqlc.dask._worker import conserve_memory

# A row's place in its source is the number of its piece, then these bits for its position there.
_POSITION_BITS = 32
# Where the nodes are the endpoints, those that are no edge's source come last.
_DESTINATION_PLACES = 1 << 62
_WIDE_KEY = b"gfqlc.wide"
# The shuffle sends each cell once in each of its stages, and the workers may have to spill them all.
_CODEC = "lz4"


class Share(NamedTuple):
    """The rows of one piece for one partition, and what all partitions need to know of the whole piece."""

    piece: int
    rows: Ordered
    checksum: int
    #: The unsigned columns that have a value from 2⁶³ on.
    wide: set[str]

    @property
    def schema(self) -> pa.Schema:
        return self.rows.table.schema


def _decoded(table: pa.Table) -> pa.Table:
    """Pieces have dictionaries of their own, and a partition may have more than 2 GiB of text."""

    def stored(type: pa.DataType) -> pa.DataType:
        type = type.value_type if pa.types.is_dictionary(type) else type
        return {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}.get(type, type) if type.num_fields == 0 else type

    return table.cast(
        pa.schema(field.with_type(stored(field.type)).with_nullable(True) for field in table.schema)
    ).combine_chunks()


def _leaves(cells: Any) -> Iterator[Any]:
    cells = plain(cells)
    if not pa.types.is_nested(cells.type):
        yield cells
    elif pa.types.is_struct(cells.type):
        for field in cells.flatten():
            yield from _leaves(field)
    elif pa.types.is_map(cells.type):
        yield from _leaves(cells.cast(pa.list_(pa.struct([cells.type.key_field, cells.type.item_field]))))
    else:
        yield pc.list_value_length(cells)
        yield from _leaves(pc.list_flatten(cells))


def _checksum(table: pa.Table) -> int:
    checksum = len(table)
    for column in table.columns:
        for cells in _leaves(column):
            checksum = zlib.crc32(hashes_of(cells), zlib.crc32(cells.is_null().to_numpy(), checksum))
    return checksum


def _check_columns(table: pa.Table, what: str, keys: Sequence[str]) -> None:
    names = table.schema.names
    for field in table.schema:
        if names.count(field.name) > 1:
            raise errors.ArgumentError(f"the {what} have two columns named `{field.name}`")
        if reason := (field.metadata or {}).get(REFUSAL_KEY):
            raise errors.UnsupportedError(f"the column `{field.name}` of the {what} cannot be partitioned: {reason.decode()}")
    for name in keys:
        if name not in names:
            raise errors.ArgumentError(f"the {what} have no column `{name}`; they have {names}")
        if is_json(table.field(name)) or pa.types.is_nested(table.field(name).type):
            raise errors.UnsupportedError(f"`{name}` must hold keys of one plain type")


def _packed(share: Share) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.output_stream(sink, _CODEC) as stream:
        stream.write(pickle.dumps(share, 5))
    return bytes(sink.getvalue())


def _parcels(shares: Iterable[Share]) -> pd.DataFrame:
    cells = pd.Series(list(map(_packed, shares)), dtype=object)
    return pd.DataFrame({"partition": np.arange(len(cells)), "share": cells})


def _shares(parcels: pd.DataFrame | None) -> list[Share]:
    streams = (pa.input_stream(pa.py_buffer(cell), _CODEC) for cell in (() if parcels is None else parcels["share"]))
    return sorted((pickle.loads(stream.read()) for stream in streams), key=lambda share: share.piece)


def shuffled(pieces: Sequence[Delayed], what: str, keys: Sequence[str], partitions: int) -> list[Delayed]:
    """Returns the parcels of each partition, which has one from every piece."""
    split = [delayed(_split)(piece, i, what, keys, partitions) for i, piece in enumerate(pieces)]
    with dask.config.set({"dataframe.convert-string": False}):
        parcels = dask.dataframe.from_delayed(split, meta=_parcels(()), verify_meta=False)
        divisions = [*range(partitions), partitions - 1]
        # The method "p2p" can fail for good if a worker dies at the wrong moment.
        return list(parcels.set_index("partition", divisions=divisions, shuffle_method="tasks").to_delayed())


def _split(frame: Frame, piece: int, what: str, keys: Sequence[str], partitions: int) -> pd.DataFrame:
    conserve_memory()
    table = table_of(frame)
    _check_columns(table, what, keys)
    table = _decoded(table)
    first, *others = (owners_of(table[name], partitions) for name in keys)
    positions = grouped(first, partitions)
    for owners in others:
        more = grouped(np.where(owners == first, owners.dtype.type(partitions), owners), partitions)
        positions = [np.sort(np.concatenate(pair), kind="stable") for pair in zip(positions, more)]
    checksum = _checksum(table)
    wide = {
        field.name for field in table.schema if field.type == pa.uint64() and (pc.max(table[field.name]).as_py() or 0) >= 2**63
    }
    return _parcels(Share(piece, Ordered(table.take(own), own + (piece << _POSITION_BITS)), checksum, wide) for own in positions)


def _schema_of(shares: Sequence[Share]) -> pa.Schema:
    if any(set(share.schema.names) != set(shares[0].schema.names) for share in shares):
        raise errors.DataError("the partitions of a frame have different columns")
    wide = set().union(*(share.wide for share in shares))
    schema = united([share.schema for share in shares])
    return pa.schema(field.with_metadata({_WIDE_KEY: b""}) if field.name in wide else field for field in schema)


def _lay_out(edges: Sequence[Share], nodes: Sequence[Share], names: Names, partitions: int) -> Layout:
    """Without any share of nodes, those are the endpoints."""
    ends = [share.schema.field(name) for share in edges for name in names.ends]
    keys = [share.schema.field(names.node) for share in nodes]
    families = {family_of(field.type): field for field in keys + ends if field.type != pa.null()}
    if len(families) > 1:
        one, other = list(families.values())[:2]
        raise errors.DataError(f"keys must be of one type, but `{one.name}` has {one.type} and `{other.name}` has {other.type}")
    node_schema = _schema_of(nodes) if nodes else united([pa.schema([field.with_name(names.node)]) for field in ends])
    if not nodes and any(name in share.wide for share in edges for name in names.ends):
        node_schema = pa.schema([node_schema.field(0).with_metadata({_WIDE_KEY: b""})])
    if node_schema.field(names.node).type == pa.null():  # there are no nodes
        key = next(iter(families.values()), pa.field("", pa.large_string()))
        node_schema = node_schema.set(node_schema.get_field_index(names.node), key.with_name(names.node))
    return Layout(names, partitions, node_schema, _schema_of(edges))


def _joined(shares: Sequence[Share], schema: pa.Schema) -> Ordered:
    table = pa.concat_tables(conformed(share.rows.table, schema) for share in shares).combine_chunks()
    return Ordered(table, np.concatenate([share.rows.places for share in shares]))


def _endpoints(edges: Ordered, ends: Sequence[Any], own: Sequence[Any], schema: pa.Schema) -> Ordered:
    keys = pa.chunked_array([chunk for end, mask in zip(ends, own) for chunk in end.filter(mask).chunks], ends[0].type)
    places = np.concatenate([edges.places[own[0]], edges.places[own[1]] + _DESTINATION_PLACES])
    firsts = (
        pa.table({"key": keys, "place": places})
        .group_by("key", use_threads=False)
        .aggregate([("place", "min")])
        .sort_by("place_min")
    )
    return Ordered(
        pa.table([typed(firsts["key"].combine_chunks(), schema.field(0).type)], schema=schema), firsts["place_min"].to_numpy()
    )


def _check_keys(keys: Any, name: str) -> None:
    if keys.is_null(nan_is_null=True).to_numpy().any():
        raise errors.DataError(f"the key `{name}` of a node is null")
    counts = keys.value_counts()
    if len(counts) < len(keys):
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))[0]
        raise errors.DataError(f"two nodes have the key {repeated.as_py()!r}", "duplicate key")


def assemble(
    index: int, partitions: int, names: Names, of_edges: pd.DataFrame, of_nodes: pd.DataFrame | None, skip_dangling: bool
) -> Part:
    """An endpoint is checked by its owner. The edge's other partition keeps it, and no query gathers a node for that end."""
    conserve_memory()
    edge_shares, node_shares = _shares(of_edges), _shares(of_nodes)
    layout = _lay_out(edge_shares, node_shares, names, partitions)
    edges = _joined(edge_shares, layout.edges)
    ends = [pa.chunked_array(plain(as_keys(edges.table[name], layout.key_type))) for name in names.ends]
    valid = [~end.is_null(nan_is_null=True).to_numpy() for end in ends]
    own = [has & (owners_of(end, layout.partitions) == index) for end, has in zip(ends, valid)]
    nodes = _joined(node_shares, layout.nodes) if node_shares else _endpoints(edges, ends, own, layout.nodes)
    keys = plain(nodes.table[names.node])
    _check_keys(keys, names.node)

    kept: Any = np.ones(len(edges.table), bool)
    for name, end, has, owned in zip(names.ends, ends, valid, own):
        dangling = ~has | owned & ~pc.is_in(end, keys.combine_chunks()).to_numpy()
        if dangling.any() and not skip_dangling:
            value = edges.table[name][int(dangling.argmax())].as_py()
            raise errors.DataError(
                f"an edge's `{name}` is {value!r}, which is no node's key; `dangling='skip'` drops such edges", "dangling"
            )
        kept &= ~dangling
    foreign = [chunk for end, owned in zip(ends, own) for chunk in end.filter(kept & ~owned).chunks]
    ghosts = typed(pa.chunked_array(foreign, keys.type).unique(), layout.key_type)
    if not kept.all():
        edges = Ordered(edges.table.filter(kept).combine_chunks(), edges.places[kept])
    checksum = zlib.crc32(np.array([share.checksum for share in (*edge_shares, *node_shares)], np.int64))
    return Part(layout, nodes, edges, ghosts, checksum)
