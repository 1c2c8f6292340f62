PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test test-peers lint docs

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

run: install
	$(BIN)/python -m src.train $(ARGS)

# Each core takes a stretch of the tests, on one thread.
test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

# BERTopic and FASTopic, apart and without the torchvision that they ask for and do not use.
.venv/peers: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --no-deps --upgrade --target $@ \
		bertopic fastopic hdbscan narwhals plotly pynndescent umap-learn
	touch $@

test-peers: .venv/peers
	PYTHONPATH=$< $(BIN)/python -m pytest tests/models -k "bertopic or fastopic" $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/sphinx-build --quiet --fail-on-warning docs site
