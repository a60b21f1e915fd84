PYTHON ?= python3
JOBS ?= $(shell nproc)
# From this version on, clang-tidy skips the system's headers, which halves its time.
LLVM ?= 22
SEED ?= 0
CUDA_HOME ?= /usr/local/cuda

BIN := .venv/bin
PYTHON_TAG := $(shell $(PYTHON) -c 'import sys; print("cp%d%d" % sys.version_info[:2])')
WHEEL_TOOLS ?= build/wheel-tools/$(PYTHON_TAG)
CPP_FILES = $(shell find src include examples tests benchmarks -name '*.cc' -o -name '*.h')
# CMake does not build the examples and the tests' custom ops, which find our headers and Eigen here.
TIDY_FLAGS = --extra-arg=-I$(CURDIR)/include --extra-arg=-isystem$(CURDIR)/python/graphmill/_native/include
C_FILES = $(wildcard tests/c/*.c src/kernels/cuda/device/*.cuh)
PRECOMPILED = $(foreach target,graphmill graphmill_tests,CMakeFiles/$(target).dir/cmake_pch.hxx.pch)
CONFIGURE = cmake -S . -G Ninja -DGRAPHMILL_TESTS=ON -DCUDA_HEADERS_DIR=$(CUDA_HOME)/include "-DPython_EXECUTABLE=$(CURDIR)/$(BIN)/python"

.PHONY: setup build demo test fuzz fuzz-parsers sanitize bench interop compatibility lint format clean
.PHONY: simulated-gpu-test gpu-check gpu-bundle wheel test-oldest test-newest fixtures public-names

setup: build
	@echo "Ready. Try \`make demo\`, or \`source $(BIN)/activate\` and then \`graphmill run train.py\`."

build: build/build.ninja
	cmake --build build --parallel $(JOBS) --target _core
	@$(BIN)/python -m compileall -q python  # As pip does. Where Python writes no bytecode, each import would compile it.

demo: build
	$(BIN)/graphmill run examples/digits.py

test: build
	cmake --build build --parallel $(JOBS) --target graphmill_tests tensorflow
	build/graphmill_tests --gtest_brief=1
	$(BIN)/python -m pytest -q
	$(MAKE) --no-print-directory simulated-gpu-test

# The op table and the GPU's own tests, with the real NVRTC, on a stand-in for the driver, cuBLAS and cuDNN.
simulated-gpu-test: build
ifeq ($(wildcard $(CUDA_HOME)/include/cudnn.h),)
	@echo "Skipped the tests of the GPU back end: they need the CUDA toolkit and cuDNN's headers in $(CUDA_HOME)."
else
	cmake --build build --parallel $(JOBS) --target simulated_gpu_tests
	build/simulated_gpu_tests --gtest_brief=1
	LD_LIBRARY_PATH=$(CURDIR)/build/simulated_gpu:$(CUDA_HOME)/lib64 XDG_CACHE_HOME=$(CURDIR)/build/cache \
	  $(BIN)/python tests/gpu/check.py --jobs $(JOBS) --minutes 20 gpu ops
endif

# The same and more on a real GPU, and the race's times there. STAGES="peers large" races PyTorch and JAX.
gpu-check: build
	$(BIN)/python tests/gpu/check.py $(STAGES)

# Looks for faults at length. REFERENCE=/path/to/python, if it has TensorFlow 1.14, compares with that too.
fuzz: build
	$(BIN)/python tests/fuzz/random_programs.py --seed $(SEED) --reference "$(REFERENCE)"
	$(BIN)/python tests/fuzz/wrong_arguments.py --seed $(SEED)
	$(BIN)/python tests/fuzz/killed_saves.py --seed $(SEED)

# Each of our parsers under libFuzzer and the sanitizers, for ten minutes.
fuzz-parsers: build build/address/build.ninja
	$(BIN)/python tests/fuzz/parsers/run.py build/address --jobs $(JOBS)

# The tests under AddressSanitizer and UBSan, then those that start threads under ThreadSanitizer.
sanitize: build build/address/build.ninja build/thread/build.ninja
	cmake --build build/address --parallel $(JOBS) --target _core graphmill_tests
	$(BIN)/python tests/sanitize/run.py build/address
	cmake --build build/thread --parallel $(JOBS) --target _core graphmill_tests
	$(BIN)/python tests/sanitize/run.py build/thread

# Races the peers, whose environments are in $$PEERS (see benchmarks/race/race.py), and draws the manual's chart.
bench: build
	cmake --build build --target limits_benchmark
	rm -f build/laps.json
	$(BIN)/python benchmarks/race/race.py --json build/laps.json
	$(BIN)/python benchmarks/race/report.py build/laps.json build/limits_benchmark docs/race.png

# Exchanges files with TensorFlow 1.14, in both directions: make interop REFERENCE=/path/to/its/python
interop: build
	@test -n "$(REFERENCE)" || { echo "Set REFERENCE to a Python that has TensorFlow 1.14."; exit 2; }
	rm -rf build/interop
	$(BIN)/graphmill run tests/interop/exchange.py write build/interop/ours
	"$(REFERENCE)" tests/interop/exchange.py read build/interop/ours
	$(BIN)/graphmill run tests/interop/exchange.py read build/interop/ours
	"$(REFERENCE)" tests/interop/exchange.py write build/interop/theirs
	$(BIN)/graphmill run tests/interop/exchange.py read build/interop/theirs
	$(BIN)/graphmill run tests/interop/keras_files.py write build/interop/ours
	"$(REFERENCE)" tests/interop/keras_files.py read build/interop/ours
	"$(REFERENCE)" tests/interop/keras_files.py write build/interop/theirs
	$(BIN)/graphmill run tests/interop/keras_files.py read build/interop/theirs
	$(BIN)/graphmill run tests/interop/op_signatures.py write build/interop/ops.pb
	"$(REFERENCE)" tests/interop/op_signatures.py read build/interop/ops.pb

# An sdist and a self-contained wheel, in dist/. PYTHON=python3.12 builds for another version.
wheel:
	test -d $(WHEEL_TOOLS) || $(PYTHON) -m venv $(WHEEL_TOOLS)
	$(WHEEL_TOOLS)/bin/python -m pip install --quiet auditwheel build patchelf uv wheel
	$(WHEEL_TOOLS)/bin/python release/build_wheel.py

# Packs gpu-check for a machine with no network. WITHOUT="scipy matplotlib" leaves out packages that it has already.
gpu-bundle: wheel
	$(WHEEL_TOOLS)/bin/python release/build_gpu_bundle.py "$$(ls -t dist/*-$(PYTHON_TAG)-*.whl | head -n 1)" --without $(WITHOUT)

# The Python tests, on the installed wheel, with the oldest or the newest dependencies that pyproject.toml allows:
# make test-oldest PYTHON=python3.9. The two files that are left out test what CMake installs, not the wheel.
test-oldest: RESOLUTION = lowest-direct
test-newest: RESOLUTION = highest
test-oldest test-newest: UV = VIRTUAL_ENV=build/$@ $(WHEEL_TOOLS)/bin/uv --quiet
test-oldest test-newest: wheel
	$(UV) venv --clear --python $(WHEEL_TOOLS)/bin/python build/$@
	$(UV) pip compile pyproject.toml --no-deps --resolution $(RESOLUTION) --output-file build/$@/versions.txt
	$(UV) pip install --constraints build/$@/versions.txt "$$(ls -t dist/*-$(PYTHON_TAG)-*.whl | head -n 1)[test]"
	PYTHONDONTWRITEBYTECODE= build/$@/bin/python -m pytest -q \
	  --ignore tests/python/test_c_api.py --ignore tests/python/test_cpp_examples.py

# Writes a new version's folder in tests/fixtures.
fixtures: build
	$(BIN)/python tests/fixtures/write_fixtures.py

# Adds new names to the lists in tests/public_names. It refuses to drop one.
public-names: build
	$(BIN)/python tests/public_names/record_public_names.py

# Rewrites the tables of names in docs/compatibility.md.
compatibility: build
	$(BIN)/python tests/compatibility/write_page.py

lint: build/lint/compile_commands.json
	clang-format --dry-run --Werror $(CPP_FILES) $(C_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	printf '%s\n' $(filter %.cc,$(CPP_FILES)) | xargs -n 1 -P $(JOBS) clang-tidy-$(LLVM) -p build/lint --quiet $(TIDY_FLAGS)

format: .venv/.installed
	clang-format -i $(CPP_FILES) $(C_FILES)
	$(BIN)/ruff format

clean:
	rm -rf build python/graphmill/*.so python/graphmill/v1/_protos/*.binpb

# pip only links python/ into the environment. The extension is built in build/, where rebuilds are incremental. The
# install's import hook goes, since it would put python/ ahead of the PYTHONPATH that picks a sanitizer's build.
.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	SKBUILD_WHEEL_CMAKE=false SKBUILD_EDITABLE_MODE=inplace $(BIN)/python -m pip install --quiet --editable '.[dev]'
	sed -i '/^import /d' .venv/lib/*/site-packages/*graphmill*.pth
	touch $@

build/build.ninja: .venv/.installed
	$(CONFIGURE) -B build
	touch $@

build/address/build.ninja build/thread/build.ninja: .venv/.installed
	$(CONFIGURE) -B $(@D) -DCMAKE_CXX_COMPILER=clang++-$(LLVM) -DGRAPHMILL_SANITIZE=$(notdir $(@D))
	touch $@

# Clang cannot read GCC's precompiled headers, so it gets its own.
build/lint/compile_commands.json: .venv/.installed $(CPP_FILES)
	$(CONFIGURE) -B build/lint -DCMAKE_CXX_COMPILER=clang++-$(LLVM) --log-level=WARNING
	cmake --build build/lint --target graphmill_messages $(PRECOMPILED)
