"""Calls libgfqlc, as gfqlc.h declares it. ctypes releases the GIL for each call."""

import atexit
import ctypes
import functools
import json
import math
import os
import re
import signal
import time
from collections.abc import Callable
from contextvars import ContextVar
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from gfqlc import errors

ABI_VERSION = 1
OK, PENDING, INTEGER, FORKED = 0, 1, 2, -11
YIELD, BACKGROUND, JSON, INLINE, ON_DEVICE, PROFILE = 1, 2, 4, 8, 16, 32

# The statuses from -1 down.
_ERRORS = (
    errors.ArgumentError,
    errors.ClosedError,
    errors.QueryError,
    errors.UnsupportedError,
    errors.ExecutionError,
    errors.DataError,
    errors.OutOfMemoryError,
    errors.DeviceError,
    errors.FileError,
    errors.InternalError,
    errors.ForkError,
)

_FORK_MESSAGE = "gfqlc was in use when this process was forked, and cannot run in it; use the start method 'spawn'"

# Python runs signal handlers only between calls, so a wait ends this often.
_WAIT_SECONDS = 0.05

#: Signals reach only the main thread. Another may have this called between waits, and stops its call by raising there.
interrupt: ContextVar[Callable[[], None] | None] = ContextVar("interrupt", default=None)


class Call(ctypes.Structure):
    _fields_ = (
        ("flags", c_uint64),
        ("handle", c_uint64),
        ("text", c_void_p),
        ("integer", c_int64),
        ("line", c_int32),
        ("column", c_int32),
        ("name", ctypes.c_char * 64),
    )


class Columns(ctypes.Structure):
    _fields_ = (("frame", c_int32), ("kind", c_int32), ("name", c_char_p), ("schema", c_void_p), ("data", c_void_p))


# The arguments of each function after its Call.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "device_open": (c_char_p,),
    "device_stats": (c_uint64,),
    "graph_new": (c_uint64, POINTER(Columns), c_size_t, c_char_p),
    "graph_open": (c_uint64, c_char_p),
    "graph_save": (c_uint64, c_char_p),
    "graph_apply": (c_uint64, POINTER(Columns), c_size_t),
    "graph_describe": (c_uint64,),
    "query": (c_uint64, c_char_p, c_char_p),
    "query_batch": (c_uint64, c_char_p, POINTER(Columns), c_size_t),
    "explain": (c_uint64, c_char_p, c_char_p, c_char_p),
    "prepare": (c_uint64, c_char_p),
    "gather_plan": (c_uint64, c_char_p, c_char_p),
    "gather_round": (c_uint64, c_char_p, c_char_p, c_int32, POINTER(Columns), c_size_t),
    "result_arrow": (c_uint64, c_int32, c_void_p, c_void_p),
    "result_tensor": (c_uint64, c_int32, POINTER(c_void_p)),
    "wait": (c_uint64, c_int64),
}


@functools.cache
def library() -> ctypes.CDLL:
    """Loads the library on first use, so that a process which has only imported the package may fork."""
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libgfqlc.so")))
    if (version := loaded.gfqlc_abi_version()) != ABI_VERSION:
        raise ImportError(f"libgfqlc has version {version}, and the package needs {ABI_VERSION}; install gfqlc again")
    for name, arguments in _SIGNATURES.items():
        getattr(loaded, "gfqlc_" + name).argtypes = (POINTER(Call), *arguments)
    loaded.gfqlc_release.argtypes = (c_uint64,)
    loaded.gfqlc_free.argtypes, loaded.gfqlc_free.restype = (c_void_p,), None
    # Python frees its last objects after faulthandler has removed the thread's signal stack. Go preempts by this signal,
    # and ends the process if it arrives without that stack.
    atexit.register(signal.pthread_sigmask, signal.SIG_BLOCK, [signal.SIGURG])
    return loaded


def error_of(status: int, message: str, code: str, line: int, column: int) -> errors.Error:
    return _ERRORS[-1 - status](_FORK_MESSAGE if status == FORKED else message, code, line or None, column or None)


def take_text(call: Call) -> str:
    address, call.text = call.text, None
    if address is None:
        return ""
    try:
        return ctypes.string_at(address).decode(errors="replace")
    finally:
        library().gfqlc_free(address)


def abandon(call: Call) -> None:
    """Stops a call's job, or drops what it has made.

    Ctrl-C is raised as soon as the library returns, so whatever handles it must enclose that call too.
    """
    take_text(call)
    library().gfqlc_release(call.handle)


def finish(call: Call, status: int, timeout: float | None = None) -> int:
    """Waits for a call's job, if it made one, and raises its error."""
    if status == PENDING:
        job, deadline = call.handle, math.inf if timeout is None else time.monotonic() + timeout
        while status == PENDING:
            if (left := deadline - time.monotonic()) <= 0:
                raise errors.QueryTimeoutError(f"the query was stopped after {timeout} seconds", "timeout")
            if check := interrupt.get():
                check()
            status = library().gfqlc_wait(call, job, int(1e6 * min(left, _WAIT_SECONDS)))
    if status < 0:
        raise error_of(status, take_text(call), call.name.decode(), call.line, call.column)
    return status


def invoke(function: Callable[..., int], *arguments: object, flags: int = 0, timeout: float | None = None) -> Call:
    call = Call(flags | (YIELD if timeout is None else BACKGROUND))
    try:
        finish(call, function(call, *arguments), timeout)
    except BaseException:
        abandon(call)
        raise
    return call


def c_text(text: str | bytes) -> bytes:
    encoded = text.encode() if isinstance(text, str) else text
    if b"\0" in encoded:
        raise errors.ArgumentError(r"text cannot hold a zero byte; in a query's string, write \u0000")
    return encoded


class Handle:
    """Owns an object of the library. Once that is released, the library refuses the number."""

    __slots__ = ("_release", "number")

    def __init__(self, number: int) -> None:
        self.number, self._release = number, library().gfqlc_release

    def release(self) -> None:
        self._release(self.number)

    __del__ = release

    def __reduce__(self) -> str:
        raise TypeError("this object lives on a device, and cannot be pickled or copied; `Graph.save` writes a graph to a file")


class Device:
    """A GPU, or the CPU running the same kernels.

    `name` is "auto", "gpu", "gpu:N" or "cpu". With "auto", the environment variable GFQLC_DEVICE decides if it is set.
    `resident` keeps the kernel of a repeated query running, so that its calls need no launch. `memory_limit` bounds
    the bytes of graphs and calls together.
    """

    def __init__(self, name: str = "auto", *, resident: bool = False, memory_limit: int = 0) -> None:
        options: dict[str, object] = {"resident": resident, "memory_limit": memory_limit}
        if numbered := re.fullmatch(r"gpu:(\d+)", name):
            options["gpu"] = int(numbered[1])
        elif name != "auto":
            options["mode"] = name
        call = invoke(library().gfqlc_device_open, json.dumps(options).encode())
        self._handle = Handle(call.handle)
        description = json.loads(take_text(call))
        self.name: str = description["name"]
        #: CUDA's number for the GPU, or None on the CPU.
        self.gpu: int | None = description["gpu"]

    def stats(self) -> dict[str, int]:
        """Returns the bytes of `memory` in use and its `capacity`, and the number of calls that are `running` and `queued`."""
        stats: dict[str, int] = json.loads(take_text(invoke(library().gfqlc_device_stats, self._handle.number)))
        return stats

    def __repr__(self) -> str:
        return f"<gfqlc.Device {self.name}>"


@functools.cache
def _shared_device(name: str, _chosen_by_environment: str | None) -> Device:
    return Device(name)


def device_of(device: str | Device) -> Device:
    """Graphs that name the same device share it, and so its loaded kernels."""
    return device if isinstance(device, Device) else _shared_device(device, os.environ.get("GFQLC_DEVICE"))
