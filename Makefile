PYTHON ?= python3
DATA ?= ../shared/data
BIN = .venv/bin
export OPENBLAS_NUM_THREADS = 1

.PHONY: demo test lint test-bookworm benchmark calibrations

demo: .venv/.run
	$(BIN)/palmgate demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Raspberry Pi OS Bookworm forces these two versions. They need Python 3.11.
test-bookworm: .venv-bookworm/.test
	.venv-bookworm/bin/pytest -n auto -m "not reference" tests/core tests/plugins

benchmark: .venv/.dev
	$(BIN)/pytest -s tests/benchmarks

calibrations: .venv/.run
	$(BIN)/python scripts/make_calibrations.py $(DATA)

.venv/.run: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/pip install --quiet --no-deps picamera2 videodev2  # to check our fake against
	touch $@ .venv/.run

.venv-bookworm/.test: pyproject.toml
	$(PYTHON) -m venv .venv-bookworm
	.venv-bookworm/bin/pip install --quiet --editable ".[test,report]" \
		numpy==1.24.2 opencv-contrib-python-headless==4.11.0.86
	touch $@
