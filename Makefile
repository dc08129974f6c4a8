# Each target installs what it lacks (see scripts/setup.sh), then builds with CMake.
#
#   make                    build/lockon
#   make demo               track an object in a generated clip, and leave a video to look at
#   make test               run the tests
#   make test-integrations  test with Ray, PyTorch and the toolkits, as a wheel, and in C++ projects
#   make test-sanitized     run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make test-arm           build for aarch64, and run the C++ and the operators' tests under qemu
#   make lint               check the formatting, and run the linters
#   make format             apply the formatting
#   make bench              time lockon beside OpenCV, on the demo or on DATA=folder
#   make wheel              a wheel and an sdist in dist/, for this machine's GPU
#   make release            the same for every GPU
#
# Example: make test BUILD=build-cpu CMAKE_FLAGS=-DLOCKON_CUDA=OFF

BUILD ?= build
TOOLS ?= build/tools
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
# Every family from Turing on, with the Jetsons Orin (87) and Thor (110), and PTX for later ones.
RELEASE_GPUS = 75-real;80-real;86-real;87-real;90-real;100-real;110-real;120

SETUP = scripts/setup.sh $(TOOLS)
# Runs a command with the tools that set-up has installed.
RUN = . $(abspath $(TOOLS))/env.sh &&
CONFIGURE = $(RUN) cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
  $$LOCKON_CMAKE_FLAGS $(CMAKE_FLAGS)
WITH_TESTS = -DLOCKON_TESTS=ON -DLOCKON_PYTHON=ON -DPython_EXECUTABLE=$$(command -v python)
COMPILE = $(RUN) cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all demo test test-integrations test-sanitized test-arm with-tests
.PHONY: lint format bench wheel release clean
.NOTPARALLEL:

all:
	@$(SETUP) build
	@$(CONFIGURE) -DLOCKON_TESTS=OFF
	@$(COMPILE)

with-tests:
	@$(SETUP) build test
	@$(CONFIGURE) $(WITH_TESTS)
	@$(COMPILE)

demo: all
	@mkdir -p $(BUILD)/demo
	@set -e; cd $(BUILD)/demo; \
	if ../lockon info | grep -q '^ffmpeg *none'; then type=y4m; else type=mp4; fi; \
	../demo_clip video.$$type groundtruth.txt; \
	../lockon track video.$$type -o tracks.csv --video-out tracked.$$type; \
	../lockon eval .; \
	echo "Open $(BUILD)/demo/tracked.$$type to watch. The boxes are in $(BUILD)/demo/tracks.csv."

test: with-tests
	@$(RUN) GTEST_BRIEF=1 ctest --test-dir $(BUILD) --verbose --no-tests=error
	@$(RUN) LOCKON_BUILD=$(BUILD) python -m pytest

test-integrations:
	@$(SETUP) build cache test integrations
	@$(CONFIGURE) $(WITH_TESTS)
	@$(COMPILE)
	@$(RUN) LOCKON_BUILD=$(BUILD) python -m pytest cmake/tests
	@LOCKON_BUILD=$(BUILD) scripts/offline.sh $(TOOLS)/peers/bin/python -m pytest python/tests \
	  -k 'integrations or test_docs or torch or tensor'

# The kernels of the other instruction sets are the same code, so they are left as they are.
test-sanitized: export LOCKON_SIMD = $(if $(filter x86_64,$(shell uname -m)),avx2,neon)
test-sanitized: export LOCKON_BUILD = $(BUILD)-sanitized
test-sanitized:
	@$(MAKE) --no-print-directory with-tests BUILD=$$LOCKON_BUILD CMAKE_FLAGS="$(CMAKE_FLAGS) \
	  -DLOCKON_CUDA=OFF -DLOCKON_SANITIZE=address,undefined -DLOCKON_SANITIZE_KERNELS=$$LOCKON_SIMD"
	@$(RUN) GTEST_BRIEF=1 ctest --test-dir $$LOCKON_BUILD --verbose --no-tests=error
	@$(RUN) python -m pytest cli/tests
	@$(RUN) LD_PRELOAD="$$($$CXX -print-file-name=libasan.so) libstdc++.so.6" \
	  ASAN_OPTIONS=detect_leaks=0 python -m pytest --capture=sys python/tests \
	  -k 'not (scalar or avx512 or test_process or test_batch or test_docs)'

test-arm:
	@$(SETUP) build arm
	@$(RUN) LOCKON_TOOLS=$(abspath $(TOOLS)) cmake -S . -B $(BUILD)-arm --log-level=WARNING \
	  --toolchain cmake/aarch64.cmake -DCMAKE_UNITY_BUILD=ON -DLOCKON_CUDA=OFF -DLOCKON_FFMPEG=OFF \
	  -DLOCKON_PYTHON=ON $(CMAKE_FLAGS)
	@$(RUN) cmake --build $(BUILD)-arm --parallel $(JOBS)
	@# qemu itself fails when the child of a fork starts a thread.
	@$(RUN) GTEST_BRIEF=1 GTEST_FILTER='-*Fork*' ctest --test-dir $(BUILD)-arm --verbose --no-tests=error
	@LOCKON_BUILD=$(BUILD)-arm qemu-aarch64 -cpu cortex-a72 -L $(TOOLS)/arm-root \
	  $(abspath $(TOOLS))/arm-root/usr/bin/python3 -m pytest python/tests/operators -k 'not scalar'

lint:
	@$(SETUP) build test lint
	@$(CONFIGURE) $(WITH_TESTS)
	@$(RUN) scripts/lint.sh $(BUILD) $(JOBS)

format:
	@$(SETUP) lint
	@$(RUN) scripts/lint.sh --fix

bench: with-tests
	@$(SETUP) build bench
	@$(if $(DATA),,$(MAKE) --no-print-directory demo >/dev/null)
	@$(RUN) python bench/compare.py --build $(BUILD) $(or $(DATA),$(BUILD)/demo)

wheel:
	@$(SETUP) build wheel
	@$(RUN) CMAKE_ARGS="$$LOCKON_CMAKE_FLAGS $(CMAKE_FLAGS)" python -m build

release:
	@CUDAARCHS='$(RELEASE_GPUS)' $(MAKE) --no-print-directory wheel

clean:
	@$(COMPILE) --target clean
