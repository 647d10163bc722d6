BIN := .venv/bin
UV := .tools/uv/bin/uv
PYTHON_READY := .venv/.installed
NODE_READY := web/node_modules/.package-lock.json
WEB_APP := services/gateway/hearth_gateway/static/index.html
WEB_SOURCES := $(shell find web -name node_modules -prune -o -type f -print)
API_TYPES := $(BIN)/python scripts/print_openapi.py | npm --prefix web run --silent types

.PHONY: run setup test test-live test-compose test-endurance lint check bench wheel lock generated

run: setup
	@echo "In this checkout, the hearth command is $(BIN)/hearth."
	@$(BIN)/hearth up --install-ollama .tools/ollama $(ARGS)

setup: $(PYTHON_READY) $(WEB_APP)

test: setup
	@$(BIN)/python -m compileall -q cli common services # most tests start a Hearth of their own
	$(BIN)/pytest -n 2 --dist loadgroup --ignore tests/live --ignore tests/compose $(ARGS)

test-live: setup
	$(BIN)/pytest tests/live $(ARGS)

test-compose: setup
	$(BIN)/pytest tests/compose $(ARGS)

test-endurance: setup
	$(BIN)/pytest -s tests/endurance --full $(ARGS)

lint: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	for platform in linux darwin win32; do $(BIN)/mypy --platform $$platform --cache-dir .mypy_cache/$$platform || exit; done
	$(BIN)/lint-imports --no-logo
	npm --prefix web run --silent lint
	@$(API_TYPES) | cmp -s - web/src/api/schema.d.ts || { echo "The API changed. Run make generated."; exit 1; }
	@$(BIN)/python scripts/print_settings.py | cmp -s - docs/settings.md || { echo "The settings changed. Run make generated."; exit 1; }

check: lint test

bench: setup
	@$(BIN)/python -m compileall -q cli common services
	@$(BIN)/python -m bench $(DATA) $(if $(ONLY),--only $(ONLY)) $(ARGS)

wheel: $(UV)
	$(UV) build --wheel

lock: $(UV)
	$(UV) pip compile --quiet --universal --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock $(ARGS)

generated: $(PYTHON_READY) $(NODE_READY)
	$(BIN)/python scripts/print_settings.py > docs/settings.md
	$(API_TYPES) > web/src/api/schema.d.ts

$(UV):
	@python=$$(sh scripts/check_tools.sh) && echo "Setting up Hearth in this folder..." && \
		$$python -m venv .tools/uv && .tools/uv/bin/pip install --quiet --disable-pip-version-check uv

# uv finds the Python that .python-version names, or downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv

$(PYTHON_READY): requirements.lock pyproject.toml .venv/pyvenv.cfg
	$(UV) pip install --quiet --python .venv --compile-bytecode --requirement requirements.lock --editable .
	@touch $@

$(NODE_READY): web/package-lock.json | $(UV)
	npm --prefix web ci --silent

$(WEB_APP): $(NODE_READY) $(WEB_SOURCES)
	npm --prefix web run --silent build
