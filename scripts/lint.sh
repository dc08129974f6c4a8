#!/usr/bin/env bash
# Checks the formatting and runs the linters (lint.sh BUILD_FOLDER JOBS), or formats (lint.sh --fix).
set -euo pipefail
cd "$(dirname "$0")/.."

clang_format() {
  git ls-files -z --cached --others --exclude-standard '*.h' '*.cpp' '*.inc' '*.cu' |
    xargs -0 clang-format-22 "$@"
}

if [[ $1 == --fix ]]; then
  clang_format -i
  ruff check --select I --fix --quiet
  ruff format
  exit
fi

status=0
clang_format --dry-run --Werror || status=1
ruff format --check || status=1
ruff check || status=1
mypy || status=1
python scripts/tidy.py "$1" "$2" || status=1
exit $status
