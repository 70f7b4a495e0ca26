PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: help demo test test-unit lint generate verify

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: $(INSTALLED) ## Run the operator on a local cluster, and break a sample service
	@$(BIN)/python -m slo_operator demo $(ARGS)

test: $(INSTALLED) ## Run all tests, or those that ARGS selects
	$(BIN)/python -m pytest $(ARGS)

test-unit: $(INSTALLED) ## Run the quick tests, which need no server and no download
	$(BIN)/python -m pytest --numprocesses=logical tests/unit tests/compat $(ARGS)

lint: $(INSTALLED) ## Check style, types and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(INSTALLED) ## Write the CRDs and the other generated files
	$(BIN)/python -m tools.generate

verify: $(INSTALLED) ## Fail if a generated file is out of date
	$(BIN)/python -m tools.generate --check

$(INSTALLED): pyproject.toml
	@sh tools/create_venv.sh $(PYTHON) .venv
	@echo "Installing the dependencies into .venv"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
