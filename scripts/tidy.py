"""Runs clang-tidy on the product's sources: tidy.py BUILD_FOLDER JOBS [PATH_PREFIX...]"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def commands_to_check(build: Path, prefixes: tuple[str, ...]) -> list[dict[str, str]]:
    """One command for each source. A kernel has one for each instruction set: AVX2 stands in."""
    chosen: dict[str, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = entry["file"]
        wanted = file.startswith(prefixes) and file.endswith(".cpp")
        if wanted and not file.endswith("_test.cpp"):
            if file not in chosen or "LOCKON_TARGET=avx2" in entry["command"]:
                chosen[file] = entry
    return list(chosen.values())


def main() -> int:
    build, jobs = Path(sys.argv[1]), int(sys.argv[2])
    commands = commands_to_check(build, tuple(str(ROOT / name) for name in sys.argv[3:] or [""]))
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(commands))

    # Clang must read the standard library of the GCC that builds lockon.
    compiler = shlex.split(commands[0]["command"])[0]
    libgcc = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True).strip()
    tidy = [
        "clang-tidy-22",
        "--quiet",
        f"-p={database}",
        f"--extra-arg=--gcc-install-dir={Path(libgcc).parent.resolve()}",
        "--extra-arg=-Wno-unknown-warning-option",
    ]

    def passes(entry: dict[str, str]) -> bool:
        run = subprocess.run([*tidy, entry["file"]], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            print(run.stdout or run.stderr, flush=True)
        return run.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(passes, commands))
    print(f"clang-tidy: {clean} of {len(commands)} files are clean")
    return 0 if clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
