#!/usr/bin/env bash
# Installs what is missing for the named jobs, on Debian or Ubuntu:
#
#     scripts/setup.sh TOOLS_FOLDER [build] [cache] [test] [integrations] [lint] [bench] [wheel] [arm]
#
# Libraries come from apt. Python packages, and a compiler or CMake where the system's is too old,
# go into TOOLS_FOLDER. Source TOOLS_FOLDER/env.sh to use them. CUDA is used if it is there.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
tools=$(cd "$1" && pwd)
shift
jobs=" $* "
PATH="$tools/bin:$tools/venv/bin:$PATH"

say() { echo "setup: $*" >&2; }
wanted() { [[ $jobs == *" $1 "* ]]; }
has() { command -v "$1" >/dev/null; }
at_least() { [[ -n $1 && $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    say "there is no sudo, so run this as root and try again: $*"
    exit 1
  fi
}

apt_updated=false
apt_update() {
  $apt_updated || as_root apt-get update -qq
  apt_updated=true
}

apt_install() {
  if ! has apt-get; then
    say "this system has no apt, so assuming that it has its equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

pip_install() {
  if [[ ! -x $tools/venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv ca-certificates
    python3 -m venv --clear "$tools/venv"
  fi
  local requirement missing=()
  for requirement; do
    grep -qsxF "$requirement" "$tools/venv/installed.txt" || missing+=("$requirement")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]} into $tools"
  "$tools/venv/bin/pip" install -q --disable-pip-version-check --no-compile "${missing[@]}"
  printf '%s\n' "${missing[@]}" >>"$tools/venv/installed.txt"
}

# conda_install FOLDER PACKAGE...
conda_install() {
  pip_install py-rattler
  say "installing ${*:2} from conda-forge into $tools"
  "$tools/venv/bin/python" "$scripts/conda_install.py" "$tools/$1" "${@:2}"
}

# GCC 13 is the oldest that builds lockon, since GPU hosts often have nothing newer.
find_compiler() {
  local name
  for name in "$tools/bin/lockon-g++" g++-16 g++ g++-15 g++-14 g++-13; do
    if at_least "$("$name" -dumpversion 2>/dev/null)" 13; then
      compiler=$(command -v "$name")
      return
    fi
  done
  local machine platform=linux-64 multiarch
  machine=$(uname -m)
  [[ $machine == x86_64 ]] || platform=linux-$machine
  multiarch=$machine-linux-gnu
  conda_install gcc "gxx_impl_$platform=16"
  # It brings an old C library of its own, but must link with the system's libraries.
  compiler=$tools/bin/lockon-g++
  cat >"$compiler" <<END
#!/bin/sh
exec "$tools/gcc/bin/$machine-conda-linux-gnu-g++" --sysroot=/ \\
  -idirafter /usr/include/$multiarch -B/usr/lib/$multiarch \\
  -Wl,-rpath-link,/usr/lib/$multiarch "\$@"
END
  chmod +x "$compiler"
}

compiler=${CXX:-}
cmake_flags=
if wanted build; then
  # g++ also brings the C library's headers, and a host compiler that nvcc accepts.
  apt_install g++ ninja-build pkg-config libjpeg-dev libpng-dev libcli11-dev nlohmann-json3-dev \
    libavformat-dev libavcodec-dev libswscale-dev libsdl2-dev
  [[ -n $compiler ]] || find_compiler
  at_least "$(cmake --version 2>/dev/null | grep -om 1 '[0-9][0-9.]*')" 4.4 ||
    pip_install 'cmake>=4.4'
  nvcc=${CUDACXX:-$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)}
  if has "$nvcc" && ! at_least "$("$nvcc" --version | grep -oP 'release \K[0-9.]+')" 13; then
    say "$nvcc is older than CUDA 13, so building for the CPU only"
    cmake_flags=-DLOCKON_CUDA=OFF
  fi
fi

if wanted cache; then
  apt_install ccache
  # Paths inside the build folder become relative, so that one folder reuses another's objects.
  printf '#!/bin/sh\nCCACHE_BASEDIR=$PWD exec ccache "$@"\n' >"$tools/bin/lockon-ccache"
  chmod +x "$tools/bin/lockon-ccache"
fi

if wanted test; then
  apt_install libgtest-dev libgmock-dev ffmpeg xvfb xdotool
  pip_install pytest 'nanobind>=3.1,<4' cloudpickle pillow pycocotools scipy tabulate tqdm
  PIP_NO_DEPS=1 pip_install trackeval # It asks for a second OpenCV, which it does not need here.
fi

if wanted test || wanted bench; then
  # The headless build of opencv-contrib-python: the same code, with no need for a display.
  pip_install numpy 'opencv-contrib-python-headless>=5'
fi

if wanted wheel; then
  pip_install build
fi

if wanted test || wanted wheel; then
  python -c 'import pathlib, sysconfig
pathlib.Path(sysconfig.get_path("include"), "Python.h").stat()' 2>/dev/null || apt_install python3-dev
fi

if wanted integrations; then
  apt_install iproute2 libopencv-video-dev libgl1 libglib2.0-0
  pip_install 'scikit-build-core>=1.2'
  # The toolkits need another build of OpenCV, and PyPI's PyTorch brings gigabytes of CUDA.
  if [[ ! -e $tools/peers/ready ]]; then
    conda_install peers "python=$(python -V | grep -oP '3\.[0-9]+')" pip pytorch-cpu 'libblas * *openblas'
    "$tools/peers/bin/python" -m pip install -q --no-compile --root-user-action=ignore \
      pytest cloudpickle ray supervision got10k vot-toolkit vot-trax 'attributee!=0.1.10'
    touch "$tools/peers/ready"
  fi
fi

if wanted arm; then
  apt_install qemu-user mmdebstrap
  [[ -e $tools/arm-gcc/bin/aarch64-conda-linux-gnu-g++ ]] ||
    conda_install arm-gcc 'gxx_impl_linux-aarch64>=15'
  if [[ ! -e $tools/arm-root/ready ]]; then
    say "unpacking Debian's arm64 libraries into $tools"
    as_root rm -rf "$tools"/arm-root{,.new}
    as_root mmdebstrap --quiet --variant=extract --architectures=arm64 --include="libc6-dev \
      libjpeg-dev libpng-dev libgmock-dev libcli11-dev nlohmann-json3-dev libstdc++6 python3 \
      libpython3-dev" bookworm "$tools/arm-root.new"
    find "$tools/arm-root.new"/{usr/,}lib/ -lname '/*' -printf '%p %l\n' | while read -r link target; do
      as_root ln -sfnr "$tools/arm-root.new$target" "$link"
    done
    as_root chown -R "$EUID" "$tools/arm-root.new"
    mv "$tools/arm-root.new" "$tools/arm-root"
    pip_install pip
    "$tools/venv/bin/pip" install -q --disable-pip-version-check --no-compile --no-warn-conflicts \
      --target "$tools/arm-root/usr/lib/python3/dist-packages" --python-version 3.11 \
      --only-binary :all: --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
      pytest 'nanobind>=3.1,<4' numpy scipy 'opencv-contrib-python-headless>=5'
    touch "$tools/arm-root/ready"
  fi
fi

if wanted lint; then
  has git || apt_install git
  pip_install ruff mypy
  if ! has clang-format-22 || ! has clang-tidy-22; then
    if has apt-get && apt_update && apt-cache show clang-tidy-22 >/dev/null 2>&1; then
      apt_install clang-format-22 clang-tidy-22
    else
      conda_install clang clang-tools=22 clang=22
      ln -sf "$tools/clang/bin/clang-format" "$tools/bin/clang-format-22"
      ln -sf "$tools/clang/bin/clang-tidy" "$tools/bin/clang-tidy-22"
    fi
  fi
fi

{
  printf 'export PATH="%s/bin:%s/venv/bin:$PATH"\n' "$tools" "$tools"
  printf 'export CMAKE_GENERATOR=Ninja LOCKON_CMAKE_FLAGS="%s"\n' "$cmake_flags"
  [[ -z $compiler ]] || printf 'export CXX="%s"\n' "$compiler"
  ! has lockon-ccache ||
    printf 'export CMAKE_%s_COMPILER_LAUNCHER=%s/bin/lockon-ccache\n' CXX "$tools" CUDA "$tools"
} >"$tools/env.sh.$$"
mv "$tools/env.sh.$$" "$tools/env.sh"  # Another make may be reading it.
