PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Where Python may not write bytecode by itself, each process would compile the source again.
COMPILE := $(BIN)/python -m compileall -q src/citewatch flows tasks warehouse schemas

.PHONY: demo install test test-slow lint docs golden constraints

demo: install
	$(BIN)/citewatch demo

install: .venv/has-citewatch

test: .venv/has-test
	$(BIN)/pytest -m "not slow" --numprocesses auto --maxprocesses 4 --dist worksteal

# Needs the programs that .ci/install-programs installs.
test-slow: .venv/has-dev
	$(BIN)/pytest -m slow --numprocesses 2 --dist worksteal

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks scripts

docs: install
	$(BIN)/python scripts/write_reference.py

# Records what this JUDGE_VERSION finds.
golden: .venv/has-test
	$(BIN)/python -m tests.tasks.checks.test_golden

# Needs uv. Run it after a change to the dependencies in pyproject.toml.
constraints:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("citewatch needs Python 3.11 to 3.14. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-citewatch: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citewatch into .venv; this takes a minute or two."
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	@$(COMPILE)
	@touch .venv/has-citewatch $@
