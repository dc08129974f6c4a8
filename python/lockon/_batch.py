"""Many videos, over the local cores or a Ray cluster."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from lockon import _core
from lockon._batch_job import Job, Result, Task
from lockon._run import TrackFormat, check_options
from lockon._video import FilePath

_VIDEO_TYPES = "3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv y4m".split()
_SUFFIXES = {"csv": ".csv", "jsonl": ".jsonl", "vot": ".txt", "mot": ".txt"}


def batch(
    videos: FilePath | Iterable[FilePath | Job],
    output: FilePath,
    *,
    format: TrackFormat = "csv",
    workers: int | None = None,
    ray: bool | Mapping[str, Any] = False,
    overwrite: bool = False,
    on_result: Callable[[Result], object] | None = None,
    **options: Any,
) -> list[Result]:
    """Tracks many videos into one file each, and returns a `Result` for each, in order.

    A result file appears only when it is whole. A second run skips the videos that were finished
    with the same options. A video that fails is warned of, and stops no other.

    Args:
        videos: A folder to search for videos, or a list of videos and `Job`s.
        output: The folder for the results. "a.mp4" gives "a.mp4.csv".
        workers: How many videos to track at once; by default, one for each core.
        ray: Run on the cluster of `ray.init`. True, or task options such as `{"num_gpus": 0.25}`.
        overwrite: Track every video again, and replace whatever has its result's name.
        on_result: Called with each `Result` as it comes.
        **options: Those of `lockon.track`, for every video.
    """
    from lockon import _batch_workers

    if format not in _SUFFIXES:
        raise _core.Error(f"format is {format!r}: expected one of {tuple(_SUFFIXES)}")
    if workers is not None and workers < 1:
        raise _core.Error(f"workers is {workers}: expected 1 or more")
    if "video_out" in options:
        raise TypeError("all videos would write to one video_out: give each Job its own")
    check_options(options)
    tasks = _plan(_jobs(videos), Path(output).absolute(), format, overwrite)
    if not tasks:
        return []
    if ray is False:
        workers = min(workers or _core.cpu_cores(), len(tasks))
        options = {"threads": max(_core.cpu_cores() // workers, 1), **options}
        finished = _batch_workers.run_locally(tasks, options, workers)
    else:
        resources = {"num_cpus": 1, **({} if ray is True else ray)}
        options = {"threads": max(int(resources["num_cpus"]), 1), **options}
        finished = _batch_workers.run_on_ray(tasks, options, workers, resources)

    results = {}
    try:
        for result in finished:
            results[result.file] = result
            if result.message:
                warnings.warn(f"{result.source}: {result.message}", stacklevel=2)
            if on_result:
                on_result(result)
    finally:
        finished.close()
    return [results[task.file] for task in tasks]


def _jobs(videos: FilePath | Iterable[FilePath | Job]) -> list[Job]:
    if not isinstance(videos, str | os.PathLike):
        return [video if isinstance(video, Job) else Job(video) for video in videos]
    folder = Path(videos)
    if not folder.is_dir():
        raise _core.Error(f"{folder} is not a folder: expected one, or a list of videos")
    names = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix[1:].lower() in _VIDEO_TYPES and not path.is_dir()
    )
    jobs = [
        Job(folder / name, name=str(name))
        for name in names
        if not any(part.startswith(".") for part in name.parts)
    ]
    if not jobs:
        raise _core.Error(f"there is no video in {folder}")
    return jobs


def _plan(jobs: list[Job], output: Path, format: TrackFormat, overwrite: bool) -> list[Task]:
    sources = [Path(os.path.abspath(job.source)) for job in jobs]  # noqa: PTH100, as it drops "..".
    # Videos of one name keep as much of their folders as tells them apart.
    namesakes = defaultdict(list)
    for source in sources:
        namesakes[source.name].append(source.parent)
    roots = {name: os.path.commonpath(folders) for name, folders in namesakes.items()}

    tasks: dict[Path, Task] = {}
    for job, source in zip(jobs, sources, strict=True):
        check_options(job.options)
        name = Path(job.name or source.relative_to(roots[source.name]))
        if name.is_absolute() or ".." in name.parts:
            raise _core.Error(f"the name {job.name!r} leads out of {output}")
        file = output / f"{name}{_SUFFIXES[format]}"
        if file in tasks:
            raise _core.Error(f"two results would be {file}: give one a Job(video, name=...)")
        tasks[file] = Task(Path(job.source).absolute(), file, format, overwrite, job.options)
    return list(tasks.values())
