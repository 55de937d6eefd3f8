"""Runs the heavy queries on DuckDB. peer.go has the protocol, and checksum.go the form of an answer."""

import contextlib
import json
import os
import re
import sys
import threading
import time
import zlib


def reply(**fields):
    print(json.dumps(fields), flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import duckdb
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
except ImportError as error:
    reply(missing=str(error))
    sys.exit()

MIXER = np.uint64(0x9E3779B97F4A7C15)


def integers(name, *columns):
    rows = np.fromfile(os.path.join(setup["folder"], name), dtype="<i8").reshape(-1, len(columns))
    return pa.table({column: np.ascontiguousarray(rows[:, i]) for i, column in enumerate(columns)})


def text(name, *columns):
    return pa.csv.read_csv(os.path.join(setup["folder"], name), pa.csv.ReadOptions(column_names=columns))


def load():
    """Runs the statements without a name, and returns the others."""
    frames = {
        "account_rows": text("account", "id", "email", "country"),
        "uses_rows": text("uses", "id", "serial"),
        "paid_rows": integers("paid", "source", "target", "cents", "micros"),
        "links_rows": integers("links", "source", "target"),
        "called_rows": integers("called", "source", "target", "micros"),
    }
    for name, frame in frames.items():
        database.register(name, frame)
    named = {}
    for statement in setup["sql"].replace("\r", "").split(";\n"):
        if name := re.search(r"-- name: (\w+)", statement):
            named[name[1]] = statement
        else:
            database.execute(statement)
    for name in frames:
        database.unregister(name)
    return named


def words(column):
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column.to_numpy().view(np.uint64)
    return np.array([zlib.crc32(cell.encode()) for cell in column.cast(pa.string()).to_numpy()], dtype=np.uint64)


def checksum(table, ordered):
    rows = np.arange(len(table), dtype=np.uint64) * np.uint64(ordered)
    for column in table.columns:
        rows *= MIXER
        rows += words(column)
        rows *= MIXER
        rows ^= rows >> np.uint64(32)
    return {"rows": len(table), "sum": int(rows.sum())}


# The folder goes once the tables are loaded, and what spills belongs beside it.
database = duckdb.connect(config={"threads": setup["threads"], "temp_directory": setup["folder"] + ".spill"})
database.execute("SET enable_progress_bar = false")
queries = load()
reply(engine=f"DuckDB {duckdb.__version__}, in memory, {setup['threads']} threads")

# Left to order the joins of triangles and cliques itself, DuckDB takes tens of times longer. On others it does better.
AS_WRITTEN, OPTIMIZED = "join_order,build_side_probe_side", ""
settings = {name: [AS_WRITTEN, OPTIMIZED] if "JOIN" in text else [OPTIMIZED] for name, text in queries.items()}


def timed(query: str, setting: str, seconds: float) -> tuple[float, pa.Table]:
    database.execute(f"SET disabled_optimizers = '{setting}'")
    alarm = threading.Timer(seconds, database.interrupt)
    alarm.start()
    try:
        began = time.perf_counter()
        result = database.sql(queries[query]).to_arrow_table()
        return time.perf_counter() - began, result
    finally:
        alarm.cancel()
        alarm.join()


def fastest(query: str, seconds: float) -> tuple[float, pa.Table]:
    """The first call tries each setting, and later ones keep to the faster."""
    first, *others = settings[query]
    took, result = timed(query, first, seconds)
    settings[query] = [first]
    for other in others:
        with contextlib.suppress(duckdb.InterruptException):
            if (tried := timed(query, other, min(took, seconds - took))[0]) < took:
                took, settings[query] = tried, [other]
    return took, result


for line in sys.stdin:
    request = json.loads(line)
    try:
        took, result = fastest(request["query"], request["params"]["seconds"])
    except duckdb.Error as error:
        reply(error=str(error))
        continue
    reply(microseconds=took * 1e6, answer=checksum(result, request["params"]["ordered"]))
    del result  # or the next call would pay for freeing it
