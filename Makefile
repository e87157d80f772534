PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test bench

# ARGS passes options on: make run ARGS="--port 9000"
run: .venv/serving
	$(BIN)/medspan serve --demo $(ARGS)

test: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(ARGS)

# make bench DATA=path/to/data ARGS="snippets abstracts"
bench: .venv/developing
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python -m benchmarks "$(DATA)" $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("medspan needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing medspan into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/developing: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing medspan and its development tools into .venv"
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/serving
