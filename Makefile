PYTHON ?= python3
BIN := .venv/bin

.PHONY: report test test-slow lint bench bench-scale

report: .venv/installed
	$(BIN)/cardsim study deal-sizes
	$(BIN)/cardsim study grids

test: .venv/installed-dev
	$(BIN)/pytest -n auto -m 'not slow'

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto -m slow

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
