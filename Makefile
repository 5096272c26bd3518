PYTHON ?= python3
BIN := .venv/bin
STUBS := $(patsubst %.stub,%.py,$(wildcard exercises/*/*.stub examples/*/exercises/*/*.stub))
TYPED := grader benchmarks exercises/kata_support.py $(wildcard exercises/*/plot_*.py exercises/*/lesson_*.py exercises/*/live_*.py solutions/*/*.py)
RUFF := $(addprefix --extend-exclude ,$(STUBS))

.PHONY: demo test test-windows lint verify bench pictures

demo: .venv/ready
	$(BIN)/grader grade examples/class --out build/demo --trusted \
		--adjustments examples/adjustments.csv --gradebook examples/roster.csv

test: .venv/ready-dev
	$(BIN)/pytest -n auto --dist loadfile

test-windows: .venv/ready-dev
	.ci/windows

lint: .venv/ready-dev
	$(BIN)/ruff check $(RUFF)
	$(BIN)/ruff format --check $(addprefix --exclude ,$(STUBS))
	$(BIN)/mypy --strict $(TYPED)
	$(BIN)/lint-imports

verify: .venv/ready
	$(BIN)/grader verify

pictures: .venv/ready
	$(BIN)/python solutions/draw_pictures.py

bench: .venv/ready-dev
	$(BIN)/python -m benchmarks

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e .
	$(BIN)/python -m compileall -q grader
	touch $@

.venv/ready-dev: .venv/ready
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@
