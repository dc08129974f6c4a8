"""One video of a batch: whether it is done, and writing its result whole or not at all.

Beside each result is a record, .lockon/NAME/record.json, of the video and options that it came
from. Files are written in that folder, and then renamed.
"""

import functools
import hashlib
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lockon._arrays import to_host
from lockon._core import Error, same_file
from lockon._detections import Detections, detection_rows
from lockon._run import TrackFormat, track
from lockon._video import FilePath

_SAMPLE_BYTES = 1 << 20
_FILE_OPTIONS = ("boxes", "detections", "video_out")


class Job:
    """A video of a `batch`, with options of `lockon.track` that apply to it alone.

    `name` is that of its result in the output folder, without the extension.
    """

    def __init__(self, source: FilePath, *, name: str | None = None, **options: Any) -> None:
        self.source = os.fspath(source)
        if "://" in self.source:
            raise Error("a video of the batch is a URL: expected a file or a folder of images")
        self.name = name
        self.options = options

    def __repr__(self) -> str:
        return f"<lockon.Job for {self.source!r}>"


class Result(NamedTuple):
    """What became of one video of a `batch`."""

    source: Path
    file: Path
    status: Literal["done", "skipped", "failed"]
    message: str = ""
    """Why it failed, or a warning."""


class Task(NamedTuple):
    source: Path
    file: Path
    format: TrackFormat
    overwrite: bool
    options: Mapping[str, Any]

    def failed(self, message: str) -> Result:
        return Result(self.source, self.file, "failed", message)


def with_absolute_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """For a worker, whose current folder may be another."""
    return {
        name: Path(value).absolute() if _is_file_option(name, value) else value
        for name, value in options.items()
    }


def _is_file_option(name: str, value: object) -> bool:
    return name in _FILE_OPTIONS and isinstance(value, str | os.PathLike)


def run_task(task: Task, common: Mapping[str, Any]) -> Result:
    try:
        with warnings.catch_warnings(record=True) as caught:
            status = _run(task, {**common, **task.options, "format": task.format})
    except Exception as error:  # A detector may raise anything.
        kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
        return task.failed(f"{kind}{error}")
    messages = dict.fromkeys(str(warning.message) for warning in caught)
    return Result(task.source, task.file, status, "; ".join(messages))


def _run(task: Task, options: Mapping[str, Any]) -> Literal["done", "skipped"]:
    folder = task.file.parent / ".lockon" / task.file.name
    record = {
        "source": str(task.source),
        "video": _sample(task.source),
        "options": _digest(options),
    }
    inputs = [task.source, *(value for value in options.values() if isinstance(value, Path))]
    if any(same_file(task.file, file) for file in inputs):
        raise Error(f"{task.file} is also an input: choose another name")
    if task.file.exists() and not task.overwrite:
        old = _read_record(folder)
        if all(old.get(key) == record[key] for key in ("video", "options")):
            return "skipped"
        if all(old.get(key) != record[key] for key in ("video", "source")):
            maker = f"is the result of {old['source']}" if old else "was not written by a batch"
            raise Error(f"{task.file} {maker}: choose another name, or give overwrite=True")

    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob("*.new"):
        abandoned.unlink(missing_ok=True)
    rows, partial = _new_file(folder), task.file.with_name(f"{task.file.name}.partial")
    try:
        with track(task.source, output=rows, **options) as run:
            for _ in run:
                pass
    except Exception as error:
        if rows.exists():
            rows.replace(partial)
            raise Error(f"{error}. The rows before that are in {partial}") from error
        raise
    # Wherever this is cut off, no record claims a result that other options gave.
    _write_record(folder, {**record, "options": ""})
    _publish(rows, task.file)
    _write_record(folder, record)
    partial.unlink(missing_ok=True)
    return "done"


def _new_file(folder: Path) -> Path:
    return folder / f"{os.urandom(8).hex()}.new"


def _publish(new: Path, file: Path) -> None:
    with new.open("rb") as written:
        os.fsync(written)
    new.replace(file)


def _read_record(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / "record.json").read_text()))
    except (FileNotFoundError, ValueError):
        return {}


def _write_record(folder: Path, record: Mapping[str, str]) -> None:
    new = _new_file(folder)
    new.write_text(json.dumps(record))
    _publish(new, folder / "record.json")


def _sample(source: Path) -> str:
    """Tells videos apart by their size and both ends, so that a copied archive stays done."""
    if source.is_dir():
        files = sorted((file.name, file.stat().st_size) for file in source.iterdir())
        largest = max(files, key=lambda file: file[1], default=None)
        return _hash(files, largest and _sample(source / largest[0]))
    with source.open("rb") as video:
        size = os.fstat(video.fileno()).st_size
        head = video.read(_SAMPLE_BYTES)
        video.seek(max(size - _SAMPLE_BYTES, 0))
        return _hash(size, hashlib.sha256(head + video.read()).hexdigest())


def _digest(options: Mapping[str, Any]) -> str:
    """Of the options that change the result."""
    described = {}
    for name, value in sorted(options.items()):
        if name in ("boxes", "detections") and isinstance(value, Path):
            with value.open("rb") as file:
                described[name] = hashlib.file_digest(file, "sha256").hexdigest()
        elif name not in ("threads", "device"):
            described[name] = _describe(value)
    return _hash(described)


def _describe(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [(_describe(key), _describe(each)) for key, each in value.items()]
    if isinstance(value, Detections) or hasattr(value, "xyxy"):
        return detection_rows(value)
    if isinstance(value, functools.partial):
        return _describe(value.func)
    if callable(value):
        return getattr(value, "__qualname__", type(value).__qualname__)
    return str(value) if isinstance(value, str | Path) else to_host(value).tolist()


def _hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()
