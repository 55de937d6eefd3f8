"""Columns that are on the GPU already. These tests need one."""

import ctypes

import pyarrow as pa
import pytest

import gfqlc
from gfqlc._tensors import capsule_pointer

cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.skipif("gfqlc.Device().gpu is None", reason="there is no GPU")


@pytest.mark.parametrize("library", ["cupy", "torch"])
@pytest.mark.parametrize("count", [100, 3_000_000])
def test_tensors_in_and_out(library, count):
    arrays = pytest.importorskip(library)
    ids = arrays.from_dlpack(cupy.arange(count))
    g = gfqlc.Graph({"src": ids, "dst": (ids * 7 + 1) % count, "w": arrays.from_dlpack(cupy.arange(count, dtype="f4"))})
    columns = g.tensors("MATCH (a)-[r]->(b) RETURN a.id AS a, b.id AS b, r.w AS w")
    g.close()
    a, b, w = (arrays.from_dlpack(column) for column in columns.values())
    del columns
    assert len(a) == count and bool(((a * 7 + 1) % count == b).all()) and bool((w == a).all())


class OnGPU:
    """Exports a record batch of fixed-width columns by Arrow's device interface, from copies that CuPy holds."""

    def __init__(self, batch):
        self.batch, self.copies = batch, []

    def __arrow_c_device_array__(self, requested_schema=None):
        schema, array = self.batch.__arrow_c_device_array__()
        words = (ctypes.c_int64 * 12).from_address(capsule_pointer(array, b"arrow_device_array"))
        words[10], words[11] = 0, 2  # the first CUDA device
        for column, child in zip(self.batch.columns, (ctypes.c_int64 * words[4]).from_address(words[6])):
            buffers = (ctypes.c_int64 * 2).from_address((ctypes.c_int64 * 6).from_address(child)[5])
            for i, buffer in enumerate(column.buffers()):
                if buffer is not None:
                    self.copies.append(cupy.asarray(bytearray(buffer), dtype="u1"))
                    buffers[i] = self.copies[-1].data.ptr
        cupy.cuda.Device().synchronize()
        return schema, array


def test_the_device_interface_of_arrow_beside_a_frame_on_the_host():
    edges = OnGPU(pa.record_batch({"src": [1, 2], "dst": [2, 3], "w": [None, 0.5]}))
    found = gfqlc.Graph(edges, {"id": [3, 2, 1], "name": list("cba")}).query("CHAIN n({name: 'a'}), e_forward(hops=2)")
    assert found.edges.to_pydict() == {"src": [1, 2], "dst": [2, 3], "w": [None, 0.5]}
    assert found.nodes["name"].to_pylist() == ["c", "b", "a"]


def test_tensors_that_will_not_do():
    ids = cupy.arange(10)
    with pytest.raises(gfqlc.ArgumentError, match="contiguous"):
        gfqlc.Graph({"src": ids[::2], "dst": ids[:5]})
    with pytest.raises(gfqlc.ArgumentError, match="on the CPU"):
        gfqlc.Graph({"src": ids, "dst": ids}, device="cpu")
