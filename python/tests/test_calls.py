"""Preparing, stopping and sharing calls, and their errors."""

import ctypes
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import gfqlc
from gfqlc import _library

DEGREE = "MATCH ({id: $id})-->() RETURN count(*) AS degree"
# It takes hours for a large $n, and no time for a small one.
SLOW = "UNWIND range(1, $n) AS a UNWIND range(1, $n) AS b UNWIND range(1, $n) AS c RETURN sum((a * b + c) % 7)"


def test_a_prepared_query_takes_any_type(graph):
    degree = graph.prepare(DEGREE)
    assert degree.params == ("id",)
    assert [degree(id=key).scalar() for key in (1, 2, 2.0, "x", None, np.int64(1))] == [2, 1, 1, 0, 0, 2]
    assert degree(id=1).to_pandas().to_dict("list") == {"degree": [2]}
    with pytest.raises(gfqlc.ArgumentError, match=r"\$id"):
        degree()


def test_new_literals_and_new_frames_compile_nothing(graph, edges, nodes):
    assert graph.query(DEGREE.replace("$id", "1")).scalar() == 2
    compiled = graph.describe()["compiled"]
    other = gfqlc.Graph(edges[:1], nodes)
    assert [other.query(DEGREE.replace("$id", str(key))).scalar() for key in (1, 2, 3)] == [0, 1, 0]
    assert other.describe()["compiled"] == compiled


def test_a_batch_gives_each_set_its_rows_or_its_error(graph):
    batch = graph.prepare("MATCH ({id: $id})-->(b) RETURN b.id / $by AS x ORDER BY x").batch({"id": [1, 2, 9], "by": [1, 0, 1]})
    assert (len(batch), list(batch[0]), list(batch[2]), list(batch.errors)) == (3, [(2,), (3,)], [], [1])
    with pytest.raises(gfqlc.ExecutionError, match="zero"):
        pickle.loads(pickle.dumps(batch))[1]


@pytest.mark.parametrize("kind", ["int8", "int16", "int32", "int64", "uint8"])
@pytest.mark.parametrize("last", [127, None])
def test_a_batch_reads_integers_in_slices_and_chunks(graph, kind, last):
    chunks = [pa.array([9, 1, 2, 9], kind)[1:3], pa.array([], kind), pa.array([0, last], kind)]
    batch = graph.batch("RETURN -$n - 200 AS x", pa.table({"n": pa.chunked_array(chunks)}))
    assert [rows.scalar() for rows in batch] == [-201, -202, -200, last and -327]


def test_errors_have_their_code_and_place(graph):
    for text, kind, code, place in [
        ("MATCH (n)\nRETURN m", gfqlc.QueryError, "G0201", (2, 8)),
        ("MATCH (n {id: 1})\nRETURN 5 / (n.id - 1) AS x", gfqlc.ExecutionError, "division by zero", (2, 8)),
        ("CHAIN call('umap')", NotImplementedError, "G0901", (1, 12)),
    ]:
        with pytest.raises(kind) as caught:
            graph.query(text)
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.code, (error.line, error.column)) == (code, place)


def test_plans_kernels_and_profiles(graph):
    assert "look up" in graph.explain(DEGREE, {"id": 1})
    assert ".entry" in graph.explain(DEGREE, {"id": 1}, stage="ptx")
    rows = graph.query(DEGREE, {"id": 1}, profile=True)
    assert rows.scalar() == 2 and "the whole kernel" in rows.profile


def test_threads_share_a_graph_while_it_gains_columns(graph):
    columns = {"name": "Cy", "age": 41, "score": 0.5, "label__Admin": False} | {"id": 3}
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda name: graph.query(f"MATCH (n {{id: 3}}) RETURN n.{name}").scalar(), list(columns) * 20)
    assert list(found) == list(columns.values()) * 20


@pytest.fixture
def ctrl_c():
    """A background job of a shell starts with SIGINT ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_timeout_and_ctrl_c_stop_a_query(graph, ctrl_c):
    slow = graph.prepare(SLOW)
    for _ in range(3):  # a query that has been brief starts on the caller's thread
        assert slow(n=1).scalar() == 2
    start, first = time.monotonic(), graph.prepare(SLOW)._handle.number
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()  # it runs only if the call has released the GIL
    with pytest.raises(KeyboardInterrupt):
        slow(n=100_000)
    with pytest.raises(TimeoutError):
        slow.run({"n": 100_000}, timeout=0.1)
    assert slow(n=1).scalar() == 2 and time.monotonic() - start < 20
    jobs = range(first, graph.prepare(SLOW)._handle.number)
    assert len(jobs) > 2 and all(_library.library().gfqlc_release(job) < 0 for job in jobs)


def test_use_after_close(graph):
    degree = graph.prepare(DEGREE)
    degree(id=1)
    graph.close()
    for call in (lambda: graph.query("RETURN 1"), lambda: degree(id=1), graph.describe):
        with pytest.raises(gfqlc.ClosedError):
            call()


def test_use_after_fork(graph):
    rows = graph.query("RETURN 'kept'")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        try:
            graph.query("RETURN 1")
        except gfqlc.ForkError:
            kept = rows.scalar()
            del rows
            graph.close()
            os._exit(kept != "kept")
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_the_library_refuses_stale_and_wrong_handles(graph):
    library, call = _library.library(), _library.Call()
    assert library.gfqlc_release(2**60) == -2
    assert library.gfqlc_query(call, graph.device._handle.number, b"RETURN 1", None) == -2
    assert "released" in _library.take_text(call)
    assert library.gfqlc_query(None, graph._handle.number, b"RETURN 1", None) == -1
    assert library.gfqlc_query(call, graph._handle.number, b"RETURN $x", b"[") == -1
    assert "parameters" in _library.take_text(call)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_calls_leak_nothing(graph):
    def resident_after(calls):
        for i in range(calls):
            graph.query("RETURN 'text', $i", {"i": i})
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    calls = int(os.environ.get("GFQLC_LEAK_CALLS", 5000))
    before, first = resident_after(calls), graph.prepare("RETURN 1")._handle.number
    assert resident_after(calls) - before < 32 << 20
    last = graph.prepare("RETURN 1")._handle.number
    assert last - first > calls and all(_library.library().gfqlc_release(number) < 0 for number in range(first, last))


def test_columns_go_out_by_dlpack(graph):
    library = np if graph.device.gpu is None else pytest.importorskip("cupy")
    columns = graph.tensors("MATCH (a)-[r]->() RETURN r.w AS w, a.id / 2.0 AS half, a.age AS age ORDER BY w")
    columns["w"].__dlpack__()  # which nothing takes
    graph.close()
    assert [library.from_dlpack(columns[name]).tolist() for name in ("w", "half")] == [[5, 6, 7], [1, 0.5, 0.5]]
    with pytest.raises(gfqlc.ArgumentError, match="null"):
        library.from_dlpack(columns["age"])


def test_the_example_in_c(graph, tmp_path):
    package, source = Path(gfqlc.__file__).parent, Path(__file__).parents[2] / "examples/c/friends.c"
    flags = ["-Wall", "-Werror", f"-I{package}", f"-I{source.parents[2]}/cmd/libgfqlc", f"-L{package}", f"-Wl,-rpath,{package}"]
    subprocess.run(["cc", *flags, source, "-lgfqlc", "-o", tmp_path / "friends"], check=True)
    graph.save(tmp_path / "g")
    query = "MATCH ({id: $id})-->(friend) RETURN friend.id ORDER BY friend.id"
    assert subprocess.check_output([tmp_path / "friends", tmp_path / "g", query, '{"id": 1}']) == b"2\n3\n"


# Python drops the search functions of codecs last of all. Compiling gives Go's collector time to preempt.
LATE_CALLS = """
import codecs, ctypes, os
import gfqlc
from gfqlc import _library

class Late:
    def __init__(self):
        self.graph, self.call = gfqlc.Graph({"src": [1], "dst": [2]}), ctypes.pointer(_library.Call())
        self.explain, self.write = _library.library().gfqlc_explain, os.write

    def __call__(self, name):
        return None

    def __del__(self):
        for steps in 6, 7, 8, 9:
            query = b"CHAIN n({id: 1})" + b", e(), n()" * steps
            self.write(1, b"%d" % self.explain(self.call, self.graph._handle.number, query, None, b"ptx"))

codecs.register(Late())
"""


def test_the_library_can_be_called_while_python_ends():
    assert subprocess.check_output([sys.executable, "-X", "faulthandler", "-c", LATE_CALLS]) == b"0000"
