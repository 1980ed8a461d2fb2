PYTHON ?= python3
DATA ?= ../shared/data
BIN = .venv/bin
PINNED = --quiet --constraint constraints/default.txt
FAKED = picamera2 videodev2
BOOKWORM_NUMPY = numpy==1.24.2
TRIXIE_NUMPY = numpy==2.2.4
export OPENBLAS_NUM_THREADS = 1

.PHONY: demo test lint test-bookworm benchmark calibrations constraints

demo: .venv/.run
	$(BIN)/palmgate demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The versions that Raspberry Pi OS Bookworm forces. They need Python 3.11.
test-bookworm: .venv-bookworm/.test
	.venv-bookworm/bin/pytest -n auto -m "not reference" tests/core tests/plugins

benchmark: .venv/.dev
	$(BIN)/pytest -s tests/benchmarks

calibrations: .venv/.run
	$(BIN)/python scripts/make_calibrations.py $(DATA)

# A Pi takes numpy and evdev from its system, so each system has pins that fit its numpy.
COMPILE = .venv-uv/bin/uv pip compile --upgrade --no-header --no-annotate
# uv overlooks that later versions of this backport refuse Python 3.11.
resolve = printf '%s\n' 'backports.strenum<1.3' $(1) | $(COMPILE) --quiet pyproject.toml -
FOR_A_PI = --extra mqtt --extra osdp --extra metrics --python-platform aarch64-manylinux_2_36 \
	--only-binary :all: --no-binary evdev --no-emit-package numpy --no-emit-package evdev
constraints:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet --upgrade uv
	$(call resolve) --extra dev --universal --python-version 3.11 --output-file constraints/default.txt
	printf '%s\n' $(FAKED) | $(COMPILE) - --no-deps >>constraints/default.txt
	$(call resolve,$(BOOKWORM_NUMPY)) $(FOR_A_PI) --extra test --extra report \
		--python-version 3.11 --output-file constraints/bookworm.txt
	$(call resolve,$(TRIXIE_NUMPY)) $(FOR_A_PI) \
		--python-version 3.13 --output-file constraints/trixie.txt

# A .venv made by too old a Python would be in the way of the next try.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Palmgate needs Python 3.11 or newer; name one, as in: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints/default.txt | $(BIN)/pip
	$(BIN)/pip install $(PINNED) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints/default.txt | $(BIN)/pip
	$(BIN)/pip install $(PINNED) --editable ".[dev]"
	$(BIN)/pip install $(PINNED) --no-deps $(FAKED)  # to check our fake against
	touch $@ .venv/.run

.venv-bookworm/.test: pyproject.toml constraints/bookworm.txt
	$(PYTHON) -m venv .venv-bookworm
	.venv-bookworm/bin/pip install --quiet --constraint constraints/bookworm.txt \
		--editable ".[test,report]" $(BOOKWORM_NUMPY)
	touch $@
