"""The processes that a batch runs in. A crash or a kill costs only the video in hand."""

import functools
import itertools
import os
import pickle
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Generator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeAlias

import cloudpickle

from lockon._batch_job import Result, Task, run_task, with_absolute_paths
from lockon._core import Error

Results: TypeAlias = Generator[Result, None, None]

_ATTEMPTS = 2  # For a video whose worker dies.
_RAY_TASKS = 2000  # Submitted at once.


def _pack_options(options: Mapping[str, Any]) -> bytes:
    # Unlike pickle, it takes a detector that is a lambda, or defined in a script or a notebook.
    return bytes(cloudpickle.dumps(with_absolute_paths(options)))


@functools.lru_cache(maxsize=1)
def _unpack_common(common: bytes) -> Any:
    """Once for each worker, since a detector may be large."""
    return pickle.loads(common)


def _message(task: Task) -> tuple[Task, bytes]:
    return task._replace(options={}), _pack_options(task.options)


def _work(common: bytes, task: Task, own: bytes) -> Result:
    try:
        task, options = task._replace(options=pickle.loads(own)), _unpack_common(common)
    except Exception as error:
        return task.failed(f"the worker could not load its options: {error!r}")
    return run_task(task, options)


def serve(descriptor: int) -> None:
    """The whole life of a local worker."""
    with Connection(descriptor) as parent, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        common = parent.recv_bytes()
        while True:
            parent.send(_work(common, *parent.recv()))


class _Worker:
    """A fresh interpreter. A fork would break CUDA, and multiprocessing would rerun the script."""

    task: Task

    def __init__(self, common: bytes) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            code = f"from lockon._batch_workers import serve; serve({theirs.fileno()})"
            paths = os.pathsep.join(path or os.curdir for path in sys.path)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": paths},
            )
        self._common: bytes | None = common

    def fileno(self) -> int:
        return self.connection.fileno()

    def start(self, task: Task) -> None:
        self.task = task
        with suppress(ConnectionError):  # Its death is found by whoever waits for the result.
            if self._common:
                self.connection.send_bytes(self._common)
                self._common = None
            self.connection.send(_message(task))

    def stop(self) -> int:
        self.connection.close()
        return self.process.wait()


def run_locally(tasks: list[Task], options: Mapping[str, Any], count: int) -> Results:
    common = _pack_options(options)
    waiting, deaths = deque(tasks), Counter[os.PathLike[str]]()
    idle: list[_Worker] = []
    busy: list[Any] = []
    try:
        while waiting or busy:
            idle += [
                _Worker(common) for _ in range(min(count - len(busy), len(waiting)) - len(idle))
            ]
            while waiting and idle:
                busy.append(idle.pop())
                busy[-1].start(waiting.popleft())
            worker: Any = wait(busy)[0]
            busy.remove(worker)
            try:
                result = worker.connection.recv()
            except (EOFError, ConnectionError):
                status = worker.stop()
                deaths[worker.task.file] += 1
                if deaths[worker.task.file] < _ATTEMPTS:
                    waiting.append(worker.task)
                    continue
                cause = f"signal {-status}" if status < 0 else f"exit status {status}"
                result = worker.task.failed(f"its worker died twice, the last time with {cause}")
            else:
                idle.append(worker)
            yield result
    finally:
        for worker in busy:
            worker.process.kill()
        for worker in idle + busy:
            worker.stop()


def run_on_ray(
    tasks: list[Task], options: Mapping[str, Any], count: int | None, resources: Mapping[str, Any]
) -> Results:
    try:
        import ray
    except ImportError as error:
        raise Error("a batch on Ray needs it installed: pip install 'lockon[ray]'") from error
    if not ray.is_initialized():
        raise Error("call ray.init first, with the address of the cluster")
    remote = ray.remote(_work).options(**{"max_retries": _ATTEMPTS - 1, **resources})
    common = ray.put(_pack_options(options))
    waiting = iter(tasks)
    running: dict[Any, Task] = {}
    try:
        while True:
            for task in itertools.islice(waiting, (count or _RAY_TASKS) - len(running)):
                running[remote.remote(common, *_message(task))] = task
            if not running:
                return
            (ready,), _ = ray.wait(list(running))
            task = running.pop(ready)
            try:
                result = ray.get(ready)
            except ray.exceptions.RayError as error:
                result = task.failed(str(error))
            yield result
    finally:
        for reference in running:
            ray.cancel(reference, force=True)
