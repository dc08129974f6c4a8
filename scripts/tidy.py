"""Runs clang-tidy on the sources and their tests: tidy.py BUILD_FOLDER JOBS [PATH_PREFIX...]"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def sources_in(entry: dict[str, str]) -> list[Path]:
    """The file that a command compiles, or the files that it groups in a unity build."""
    file = Path(entry["file"])
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def commands_to_check(build: Path, prefixes: tuple[str, ...]) -> list[dict[str, str]]:
    """One command for each source, the largest first.

    A kernel has a command for each instruction set, and AVX2 stands in for them. The smallest
    kernel is also checked as scalar code, for the headers that only the scalar build reads.
    """

    def wanted(source: Path) -> bool:
        ours = source.suffix == ".cpp" and "site-packages" not in source.parts
        return ours and str(source).startswith(prefixes)

    chosen: dict[str, dict[str, str]] = {}
    scalar = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = entry["file"]
        if not any(map(wanted, sources_in(entry))):
            continue
        if "LOCKON_TARGET=scalar" in entry["command"] and file.endswith("_kernel.cpp"):
            scalar.append(entry)
        elif file not in chosen or "LOCKON_TARGET=avx2" in entry["command"]:
            chosen[file] = entry

    def size(entry: dict[str, str]) -> int:
        return sum(source.stat().st_size for source in sources_in(entry))

    return sorted([*chosen.values(), *sorted(scalar, key=size)[:1]], key=size, reverse=True)


def main() -> int:
    build, jobs = Path(sys.argv[1]), int(sys.argv[2])
    commands = commands_to_check(build, tuple(str(ROOT / name) for name in sys.argv[3:] or [""]))
    if not commands:
        sys.exit(f"clang-tidy: {build} compiles no such source")

    # Clang must read the standard library of the GCC that builds lockon.
    compiler = shlex.split(commands[0]["command"])[0]
    libgcc = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True).strip()
    tidy = [
        "clang-tidy-22",
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        f"--extra-arg=--gcc-install-dir={Path(libgcc).parent.resolve()}",
        "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-unused-command-line-argument",
    ]

    def passes(entry: dict[str, str]) -> bool:
        with tempfile.TemporaryDirectory() as database:
            Path(database, "compile_commands.json").write_text(json.dumps([entry]))
            command = [*tidy, f"-p={database}", entry["file"]]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            print(run.stdout or run.stderr, flush=True)
        return run.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(passes, commands))
    print(f"clang-tidy: {clean} of {len(commands)} files are clean")
    return 0 if clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
