PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/installed
	$(BIN)/prsolve certify instances/stops.csv --problem tsp --error 5% --certificate .venv/proof.json
	$(BIN)/prsolve verify instances/stops.csv .venv/proof.json

test: .venv/installed-test
	$(BIN)/pytest tests -q -n auto --dist worksteal $(if $(INSTANCES),--instances=$(INSTANCES))

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir .venv/doctrees docs site

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(INSTANCES) $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
