PYTHON ?= python3
BIN := .venv/bin
# torch goes in first, or pip would choose the newest, whose Linux build brings gigabytes of CUDA.
TORCH ?= torch==2.13.0
# Where to find a CPU-only build, if your usual index has none: https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
PARALLEL := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
WITH_A_STORE := agents cli daemon discovery files forgetting library postgres recall review_tui store tuning web

.PHONY: install compiled demo test test-postgresql test-slow lint

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[cluster,fit,postgres,server,dev]'
	touch $@

demo: install
	$(BIN)/librarian demo

# Tests start the command hundreds of times. Where Python is told to cache no bytecode, each would compile it.
compiled: install
	@$(BIN)/python -m compileall -q librarian reasoner replay review_tui

test: compiled
	$(PARALLEL) -m 'not slow and not long'

test-postgresql: compiled
	@test -n "$$TEST_POSTGRES_URL" || { echo "it needs a server: bash .ci/postgres make test-postgresql"; exit 2; }
	$(PARALLEL) -m 'not slow' --database postgresql $(addprefix tests/,$(WITH_A_STORE))
	$(BIN)/pytest tests/replay -m 'not slow' -k postgresql

test-slow: compiled
	$(PARALLEL) -m 'long and not slow'
	$(BIN)/pytest -m slow

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
