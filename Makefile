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

# A .venv made by too old a Python would be in the way of the next try.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Palmgate needs Python 3.11 or newer; name one, as in: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/pip install --quiet --no-deps picamera2 videodev2  # to check our fake against
	touch $@ .venv/.run

.venv-bookworm/.test: pyproject.toml
	$(PYTHON) -m venv .venv-bookworm
	.venv-bookworm/bin/pip install --quiet --editable ".[test,report]" \
		numpy==1.24.2 opencv-contrib-python-headless==4.11.0.86
	touch $@
