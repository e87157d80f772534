PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test test-engines bench

# ARGS passes options on: make run ARGS="--port 9000"
run: .venv/serving
	$(BIN)/medspan serve --demo $(ARGS)

test: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(ARGS)

# The same, with throwaway PostgreSQL and OpenSearch servers for the contract tests. See .ci/install-engines.
test-engines: .venv/developing
	REQUIRE_ENGINES=1 $(BIN)/python -m benchmarks.engines $(MAKE) test

# make bench DATA=path/to/data ARGS="snippets abstracts"
bench: .venv/developing
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python -m benchmarks "$(DATA)" $(ARGS)

# Where Python's venv package is missing, a failed attempt leaves bin/python behind but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("medspan needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing medspan into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/developing: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing medspan and its development tools into .venv. PyTorch makes this several GB."
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/serving
