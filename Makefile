# Needs only make and Python 3.11 or later. Everything else goes into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test test-all lint docs bench simulate clean

install: $(VENV)/.base

demo: $(VENV)/.base
	mkdir -p out
	$(BIN)/biascheck report sample_data/lending.csv --facet sex --facet race --label repaid --prediction approved -o out/report.html
	@echo "The same report as a page: out/report.html"

test: $(VENV)/.test
	$(BIN)/python -m pytest

# Also needs Chromium and Java 17.
test-all: $(VENV)/.dev
	$(BIN)/python -m pytest -m ""

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: $(VENV)/.base
	$(BIN)/python docs/reference.py

bench: $(VENV)/.test
	$(BIN)/python -m tests.benchmark $(ONLY)

simulate: $(VENV)/.base
	$(BIN)/python -m tests.simulation $(ONLY)

clean:
	rm -rf $(VENV) .bench out build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ $(VENV)/.base
