ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: report test test-slow test-windows test-arm test-newest test-oldest lint bench bench-scale

report: .venv/installed
	$(BIN)/cardsim study deal-sizes
	$(BIN)/cardsim study grids

test: .venv/installed-dev
	$(BIN)/pytest -n auto -m 'not slow'

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto -m slow

# These four run on Linux on x86-64, and keep their own Pythons in $(SYSTEMS). See docs/how-to/other-machines.md.
export SYSTEMS ?= .systems

test-windows:
	tests/systems/windows.sh @tests/systems/windows.txt

test-arm:
	tests/systems/arm.sh @tests/systems/arm.txt

test-newest:
	tests/systems/newest.sh -n auto -m 'not slow'

test-oldest:
	tests/systems/oldest.sh -n auto -m 'not slow'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.house_rules
	$(BIN)/python -m benchmarks.user_files
	$(BIN)/python -m benchmarks.strategies
	$(BIN)/python -m benchmarks.look_ahead
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.learning
	$(BIN)/python -m benchmarks.design
	$(BIN)/python -m benchmarks.learner

bench-scale: .venv/installed-dev
	$(BIN)/python -m benchmarks.scale

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
