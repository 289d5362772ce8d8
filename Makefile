PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
VENV := .venv
BIN := $(VENV)/bin

.PHONY: serve test lint bench pins

serve: $(VENV)/.runtime
	$(BIN)/evenblur serve --host $(HOST) --port $(PORT)

test: $(VENV)/.dev
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The targets below read the public data sets in data/: see docs/models.md.
bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.frames
	$(BIN)/python -m benchmarks.sweep

# Writes the pins again from the ranges in pyproject.toml.
COMPILE := $(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate
pins: $(VENV)/.dev
	$(COMPILE) pyproject.toml --extra train --extra archive -o requirements.txt
	$(COMPILE) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	$(BIN)/python -m compileall -q app
	touch $@

$(VENV)/.dev: requirements-dev.txt $(VENV)/.runtime
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@

# PyTorch is large, so only training the networks, and testing that, install it.
.PHONY: network
network: $(VENV)/.network
$(VENV)/.network: requirements-network.txt $(VENV)/.dev
	$(BIN)/python -m pip install -q -r requirements-network.txt -c requirements.txt
	touch $@

include models.mk
