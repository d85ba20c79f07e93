PYTHON ?= python3
# The cluster tests mostly wait, so they use more workers than there are cores.
E2E_WORKERS ?= 8
# Handed out one at a time, so that the long drills do not queue on one worker.
SIDE_BY_SIDE = -n $(E2E_WORKERS) --maxschedchunk=1

BIN := .venv/bin
READY := .venv/.ready
CHART := charts/cronjobs
export PATH := $(CURDIR)/$(BIN):$(PATH)
WITH_HELM = helm="$$($(BIN)/python -m cronproof_e2e.programs helm)" && PATH="$$helm:$$PATH"

.PHONY: help setup demo test check static e2e e2e-guest bench generate lock dist cluster-programs test-programs
.NOTPARALLEL:

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*##' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 12

setup: $(READY) ## Make .venv with the locked development set

$(READY): pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit("cronproof needs Python 3.11 or later: set PYTHON" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q validator/cronproof e2e/cronproof_e2e alerts/cronproof_alerts
	@touch $@

demo: $(READY) ## Lint the example repository, then render and lint the chart's production values
	@echo "== cronproof lint . in examples/gitops (exits 1, as it should)"
	@programs="$$($(BIN)/python -m cronproof_e2e.programs helm kustomize)" && cd examples/gitops && \
		{ PATH="$$programs:$$PATH" cronproof lint . --require-rendered; test $$? = 1; }
	@echo
	@mkdir -p build
	@echo "== helm template prod $(CHART) -f $(CHART)/values-prod.yaml > build/prod.yaml"
	@$(WITH_HELM) helm template prod $(CHART) -f $(CHART)/values-prod.yaml > build/prod.yaml
	@$(BIN)/cronproof explain build/prod.yaml --count 1
	@echo; echo "== cronproof lint $(CHART) -f $(CHART)/values-prod.yaml --profile strict"
	@$(WITH_HELM) $(BIN)/cronproof lint $(CHART) -f $(CHART)/values-prod.yaml --profile strict

test: cluster-programs static test-programs ## Every check and test, the cluster tests too
	$(BIN)/pytest -q -m "not cluster" -n auto
	$(BIN)/pytest -q -m cluster --e2e-require $(SIDE_BY_SIDE)

check: static ## The static checks and the quick tests
	$(BIN)/pytest -q -m "not cluster and not install" -n auto

e2e: cluster-programs test-programs ## The cluster tests alone
	$(BIN)/pytest -q e2e -m cluster --e2e-require $(SIDE_BY_SIDE)

e2e-guest: cluster-programs ## Prove cgroup v2 in an emulated machine (slow); CASES="root" picks some
	$(BIN)/python e2e/guest/boot.py $(CASES)

static: $(READY) ## ruff, mypy and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

cluster-programs: $(READY)
	$(BIN)/python -m cronproof_e2e setup
	@[ -n "$$CRONPROOF_E2E_CONTEXT" ] || $(BIN)/cronproof doctor || { echo '"make check" needs no cluster.' >&2; exit 1; }

# Ahead of the tests, because a build that shares the cores with them outlasts a test's time limit.
test-programs: $(READY)
	$(BIN)/python -m cronproof_e2e.programs mysql mongodb rabbitmq node
	$(BIN)/python -m harness.programs

bench: $(READY) ## Time the validator beside other linters; PEERS="kubeconform" picks some, AGAINST=PROGRAM adds another cronproof
	$(BIN)/python benchmarks/lint.py $(if $(PEERS),--peers $(PEERS)) $(if $(AGAINST),--against $(AGAINST))

generate: $(READY) ## Rewrite the generated files
	for name in lint_files chart_values alerts alert_tests; do $(BIN)/python scripts/generate_$$name.py || exit; done

lock: ## Rewrite requirements-dev.txt; needs uv
	uv pip compile --quiet pyproject.toml --extra all --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements-dev.txt

dist: $(READY) ## Build the wheel and package the chart into dist/
	$(BIN)/python -m build --no-isolation
	$(WITH_HELM) helm package $(CHART) --destination dist
