# Targets run in .venv, which they make and keep up to date. To use an environment of your own,
# name its interpreter: make test PYTHON=/opt/cayley/bin/python
ifndef PYTHON
PYTHON := .venv/bin/python
BUILT := .venv/built
INSTALLED := .venv/installed
endif
BIN = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('scripts'))")
DEMO_SECONDS := 5
PROTO_ROOT := proto
PROTOS := $(wildcard proto/cayley/v1/*.proto)

# Writes the stubs under the folder $(1).
protoc = $(PYTHON) -m grpc_tools.protoc -Iproto --plugin=$(BIN)/protoc-gen-mypy \
	--python_out=$(1) --mypy_out=quiet:$(1) $(PROTOS) && \
	$(PYTHON) -m grpc_tools.protoc -Iproto --plugin=$(BIN)/protoc-gen-mypy_grpc \
	--grpc_python_out=$(1) --mypy_grpc_out=quiet:$(1) proto/cayley/v1/service.proto

.PHONY: check install demo stubs check-stubs check-protos shaders check-shaders lint format test sanitize wheel pack

check: check-stubs check-protos check-shaders lint test

demo: $(BUILT)
install stubs check-stubs check-protos lint format test sanitize: $(INSTALLED)

# The install is editable, so only what CMake builds or copies can go stale.
.venv/built: pyproject.toml CMakeLists.txt $(wildcard cext/*/* shaders/*.spv)
	python3 -m venv .venv
	$(PYTHON) -m pip install -e .
	$(PYTHON) -m compileall -q client/cayley server/cayleyd
	touch $@

# pip takes the project as it is installed, and adds only the tools.
.venv/installed: .venv/built
	$(PYTHON) -m pip install 'cayleyd[dev]'
	touch $@

demo:
	$(PYTHON) -m cayley warm topspin_20/4
	$(PYTHON) -m cayley solve topspin_20/4 --time $(DEMO_SECONDS) \
	  "4 15 9 0 18 7 12 2 16 10 5 19 1 13 8 17 3 11 6 14"

stubs:
	rm -f client/cayley/v1/*_pb2*
	$(call protoc,client)

check-stubs:
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(call protoc,$$fresh) && \
	diff -rq -x __init__.py -x __pycache__ "$$fresh/cayley/v1" client/cayley/v1 || \
	{ echo "The gRPC stubs are stale: run make stubs" >&2; exit 1; }

# The baseline is what `buf build proto --exclude-source-info` wrote at the last release.
check-protos:
	$(BIN)/buf breaking $(PROTO_ROOT) --against tests/released/protos.binpb

# Compilers differ in their output, so freshness is judged by the hashes that the last build wrote.
shader_hashes = cd shaders && sha256sum *.comp *.glsl *.spv | LC_ALL=C sort -k2

shaders:
	rm -f shaders/*.spv
	cd shaders && for source in *.comp; do \
	glslc -O -Werror --target-env=vulkan1.2 "$$source" -o "$${source%.comp}.spv" || exit 1; done
	$(shader_hashes) > MANIFEST

check-shaders:
	@$(shader_hashes) | diff - MANIFEST || { echo "The SPIR-V is stale: run make shaders" >&2; exit 1; }

lint:
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(BIN)/lint-imports

format:
	$(PYTHON) -m ruff check --fix
	$(PYTHON) -m ruff format

test:
	$(PYTHON) -m pytest

# The kernels' tests, against a second build. Python itself is not instrumented, so the runtime is
# preloaded, and leaks are not reported. -S keeps an editable install from answering the imports.
# One test is left out: Python ends its thread by an unwinding that the sanitizer misreads.
SANITIZED := build/sanitized
SANITIZED_TESTS := tests/native tests/search/test_bounds.py tests/engine/test_signature.py \
  tests/families/test_sorting.py -k "not lets_the_process_end"

sanitize:
	$(PYTHON) -m pip install -q --no-deps --upgrade --target $(SANITIZED)/packages . \
	  -Cbuild-dir=$(SANITIZED)/cmake -Ccmake.define.CAYLEY_SANITIZE=ON -Cinstall.strip=false
	PYTHONPATH=$(SANITIZED)/packages$$($(PYTHON) -c "import sys; print(*sys.path, sep=':')") \
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
	$(PYTHON) -S -m pytest --capture=sys $(SANITIZED_TESTS)

wheel:
	scripts/wheel . dist

# For a machine with no network, whose Python is of that version. docs/gpu.md has the steps.
PACK_PYTHON := 3.12

pack:
	scripts/pack $(PACK_PYTHON) dist/cayley-pack.tar.xz
