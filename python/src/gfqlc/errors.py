"""The errors of gfqlc. Each is also the built-in exception that a caller would expect, where there is one."""


class Error(Exception):
    """Any error of gfqlc.

    `code` is that of a diagnostic, such as "G0201", or names the cause, such as "division by zero"; it may be empty.
    `line` and `column` are the place in the query, counted from 1, or None.
    """

    def __init__(self, message: str, code: str = "", line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.code, self.line, self.column = code, line, column


class ArgumentError(Error, ValueError):
    """An argument or a parameter does not suit its use."""


class ClosedError(Error, ValueError):
    """The graph has been closed."""


class QueryError(Error, ValueError):
    """The query has a mistake."""


class UnsupportedError(Error, NotImplementedError):
    """The query or the data is valid, but beyond gfqlc or one of its limits."""


class ExecutionError(Error):
    """The query failed while it ran. The graph stays usable."""


class DataError(Error, ValueError):
    """The frames make no graph, as when a key is repeated."""


class OutOfMemoryError(Error, MemoryError):
    """The graph or the query does not fit on the device."""


class DeviceError(Error, RuntimeError):
    """The device cannot be opened, or has failed."""


class FileError(Error, OSError):
    """A graph cannot be saved or opened."""


class InternalError(Error, RuntimeError):
    """A bug in gfqlc."""


class ForkError(Error, RuntimeError):
    """The process was forked from one that had used gfqlc."""


class LostError(Error, RuntimeError):
    """A part of a graph on a cluster has gone with its worker, and cannot be made again from its source."""


class QueryTimeoutError(Error, TimeoutError):
    """The query was stopped at its timeout."""


class AbsentNameWarning(UserWarning):
    """A query names a column or a label that the graph lacks, and reads it as null."""
