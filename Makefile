PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint

example: .venv/has-embedded
	$(BIN)/gta-grader grade rubrics/sales-review fixtures/good fixtures/flawed fixtures/empty --out out

test: .venv/has-dev .venv/trac/installed
	PATH="$(CURDIR)/.venv/trac/programs:$$PATH" $(BIN)/pytest -q -n auto

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

# The live site of the web tests. It has a venv of its own, since it needs an older setuptools, and two names that
# Python 3.14 took out of sqlite3.
.venv/trac/installed: | .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/trac
	.venv/trac/bin/pip install --quiet trac==1.6 'setuptools<81'
	echo 'import sqlite3; vars(sqlite3).update(version="2.6.0", version_info=(2, 6, 0))' \
		> "$$(echo .venv/trac/lib/python*/site-packages | cut -d' ' -f1)/sqlite_version.pth"
	mkdir -p .venv/trac/programs
	ln -sf ../bin/tracd ../bin/trac-admin .venv/trac/programs
	touch $@

.venv/has-%: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
