# Each target sets up what it needs, in .venv and node_modules. `demo` takes only Python 3.11 or later.
# `lint`, `check` and `test` also take Node.js 18.18 or later, with npm.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt
# Or each process that a test starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check test test-cluster lint dev constraints

demo: .venv/base.installed
	$(BIN)/goodword demo

check: lint
	$(BIN)/pytest --numprocesses 2 -m 'not (cluster or browser or download or datasets or slow)'

# The cluster's tests mostly wait, so the others run beside them.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-cluster: dev
	$(BIN)/pytest -m cluster

lint: dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/python -m tests.web.page.openapi build/openapi.json
	npm run --silent lint

dev: .venv/dev.installed

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.14.0

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel error

.venv/base.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/dev.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	touch $@
