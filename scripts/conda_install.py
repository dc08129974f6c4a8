"""Installs conda-forge packages into a folder: conda_install.py FOLDER PACKAGE..."""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(folder: Path, packages: list[str]) -> None:
    cache = folder.parent / "conda-cache"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target_prefix=folder, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
