"""What replicated and partitioned graphs have in common for their caller."""

import uuid
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from distributed import Client, Future

from gfqlc import errors
from gfqlc._graph import Params, _warn_of
from gfqlc._values import Query
from gfqlc.dask._worker import Answer, Request

_Self = TypeVar("_Self", bound="DistributedGraph")


def new_key(name: str) -> str:
    return f"gfqlc-{name}-{uuid.uuid4().hex}"


def results_of(client: Client, futures: Iterable[Future]) -> list[Any]:
    """Waits for some futures. After an error or Ctrl-C it stops those that are left."""
    futures = list(futures)
    try:
        return list(client.gather(futures))
    except BaseException:
        client.cancel(futures)
        raise


def _caught(task: Callable[..., Any], *arguments: object) -> Any:
    """Returns an error for its caller to raise. A worker would log it as a failure of its own."""
    try:
        return task(*arguments)
    except errors.Error as error:
        return error


def _result(answer: Callable[[Any, Request], Answer], graph: object, request: Request) -> Any:
    result, absent = answer(graph, request)
    _warn_of(absent, 1)
    return result


class DistributedGraph:
    """A graph on a cluster. It never changes, and any number of threads may query it."""

    def __init__(self, client: Client, held: list[Future], answer: Callable[[Any, Request], Answer], graph: object) -> None:
        """The workers keep the graph for as long as the futures in `held` live. A task gets it as `graph`."""
        self.client = client
        self._held: list[Future] | None = held
        self._answer, self._graph = answer, graph

    def _hold(self) -> list[Future]:
        if (held := self._held) is None:
            raise errors.ClosedError("the graph has been closed")
        return held

    def _submit(self, name: str, task: Callable[..., Any], *arguments: object) -> Future:
        held = self._hold()
        future = self.client.submit(task, *arguments, key=new_key(name))
        # A dependency would do too, but would draw all calls to the worker that has it.
        future.add_done_callback(lambda _: held)
        return future

    def _call(self, name: str, task: Callable[..., Any], *calls: tuple[object, ...]) -> list[Any]:
        """Runs a task on the graph with each of some arguments, and waits."""
        _held = self._hold()  # a lost result is computed again
        outcomes = results_of(self.client, [self._submit(name, _caught, task, self._graph, *arguments) for arguments in calls])
        for outcome in outcomes:
            if isinstance(outcome, errors.Error):
                raise outcome
        return outcomes

    def query(self, query: Query, params: Params | None = None, *, timeout: float | None = None) -> Any:
        """Is `gfqlc.Graph.query`. The time counts from when a worker starts on the query."""
        [(result, absent)] = self._call("query", self._answer, (Request(query, params, timeout),))
        _warn_of(absent, 2)
        return result

    def submit(self, query: Query, params: Params | None = None, *, timeout: float | None = None) -> Future:
        """Is `query`, but returns a future of Dask at once. Cancelling that stops the query's kernels."""
        return self._submit("query", _result, self._answer, self._graph, Request(query, params, timeout))

    def close(self) -> None:
        """Has the workers free the graph, once the calls that were made of it have ended. Their results stay valid."""
        self._held = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a graph on a cluster belongs to its client, and cannot be pickled")
