PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint

example: .venv/has-embedded
	$(BIN)/gta-grader grade rubrics/sales-review fixtures/good fixtures/flawed fixtures/empty --out out

test: .venv/has-dev
	$(BIN)/pytest -q -n auto

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
