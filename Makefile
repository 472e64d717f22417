# Every target does its own set-up. All that it needs is Python 3.11 or later.

PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
# The tests spend much of their time waiting on servers, so two cores can feed four.
WORKERS ?= 4
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint requirements.lock --editable
# Little of these is ever imported, and Python compiles that little when it is.
SELDOM_USED := /(tests|transformers/models|torch/(_inductor|testing)|sympy|networkx|mypyc?)/
# On every core, which pip would not use. A few of torch's files are for a later Python.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '$(SELDOM_USED)' .venv/lib libs services || true
# The tests start hundreds of processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo install install-dev install-train test test-live lint chaos fuzz limits proto release bench eval lock clean

run: install  ## Run everything on this machine. ARGS="--port 9000" passes options.
	@exec $(BIN)/crosspoll up $(ARGS)

demo: install  ## The same, with an invented day.
	@exec $(BIN)/crosspoll up --demo $(ARGS)

install: .venv/.installed  ## Leave the command at .venv/bin/crosspoll.

install-dev: .venv/.installed-dev  ## The same, with the tools for tests and lint.

install-train: .venv/.installed-train  ## The same, with what `crosspoll twin` needs.

test: .venv/.installed-dev  ## All tests, on real servers. ARGS="-k quiet" picks some.
	$(BIN)/python -m pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(ARGS)

test-live: .venv/.installed-dev .venv/.installed-train  ## The tests that run and train a real language model.
	$(BIN)/python -m pytest tests/live $(ARGS)

lint: .venv/.installed-dev  ## Style, types, import rules and the wire contract.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tools.proto check

chaos: .venv/.installed-dev  ## Faults under load, then the checker. ARGS="--seed 7" varies them.
	$(BIN)/python -m tests.chaos $(ARGS)

fuzz: .venv/.installed-dev .venv/.installed-fuzz  ## Damaged input for our parsers. ARGS="--seed 7" varies it.
	$(BIN)/python -m tests.fuzz $(ARGS)

limits: .venv/.installed-dev  ## Each stated limit, under caps on memory and time. ARGS="csv" picks some.
	$(BIN)/python -m tests.limits $(ARGS)

proto: .venv/.installed-dev  ## Write proto/ from the event models.
	$(BIN)/python -m tools.proto write

release: .venv/.installed-dev  ## Record a log and take the snapshots that later releases are held to.
	$(BIN)/python -m tests.compat $(VERSION)-$$(git rev-parse --short HEAD) $(ARGS)

bench: .venv/.installed-bench  ## Timings, each beside its peer or floor.
	$(BIN)/python -m tests.bench $(ARGS)

eval: .venv/.installed-dev  ## Quality figures. DATA=folder adds those that need public data.
	$(BIN)/python -m tests.eval $(if $(DATA),--data $(DATA)) $(ARGS)

lock:  ## Pin the newest versions that pyproject.toml allows.
	rm -rf .venv/lock && $(PYTHON) -m venv .venv/lock
	.venv/lock/bin/pip install --quiet '.[dev,bench,train]'
	{ echo '# Written by `make lock`. These are constraints: a pin alone installs nothing.'; \
	  .venv/lock/bin/pip list --format freeze --exclude crosspoll --exclude pip \
	    --exclude setuptools --exclude torch; \
	  echo 'torch==2.13.0'; } > requirements.lock
	rm -rf .venv/lock

clean:
	rm -rf .venv dist .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

.venv/.created:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later is needed. Name one: make PYTHON=..."; exit 1; }
	@# Debian's Python cannot put pip in a new environment, but its own pip can.
	@$(PYTHON) -m venv .venv >/dev/null 2>&1 || { $(PYTHON) -m venv --without-pip .venv \
	  && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; } \
	  || { echo "$(PYTHON) has neither venv nor pip. On Debian: apt install python3-venv"; exit 1; }
	@touch $@

.venv/.installed: pyproject.toml requirements.lock .venv/.created
	@echo "Installing crosspoll in .venv. The first time, this takes a few minutes."
	@$(PIP_INSTALL) .
	@$(COMPILE)
	@touch $@

.venv/.installed-%: pyproject.toml requirements.lock .venv/.created
	@echo "Installing crosspoll and its $* tools in .venv"
	@$(PIP_INSTALL) '.[$*]'
	@$(COMPILE)
	@touch $@ .venv/.installed
