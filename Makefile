BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json

IMAGE ?= modwarden:dev
# The first that works: a docker client may be installed with no engine behind it.
BUILDER ?= $(shell for name in docker podman buildah; do $$name info >/dev/null 2>&1 && echo $$name && break; done)
CHAOS_RUNS ?= 200
REPLICA_RUNS ?= 24

cluster = $(1:%=test/cluster/%.test.ts)
UNIT := $(shell find test/unit -name '*.test.ts' | sort)
CLUSTER := $(wildcard test/cluster/*.test.ts)
# The cluster tests that hold the promises, and one for each other component. `make test-long` runs all others, and so any
# new one.
MAIN := $(call cluster,removal main-story lifecycle preflight entangled-objects upgrade-while-blocked crash drift unmanage \
	retention data-blockers admission slo monitors-kpack crds guard manual protect scan)
# These wait in real time or are long, so they start first, and the short ones fill the end of the run.
EARLY := $(call cluster,settled silent-watch fleet-story fleet-runtimes rollouts replicas installation \
	commands chaos chaos-replicas limits ways-out data-stories data-blockers migrate own-webhooks removal webhook-hazards preflight slo klm-behaviour bad-input gitops one-rulebook guides sandbox protect scan)

JOBS ?= 5
# Several files run at once, so Go gains nothing from more threads. At its default it also collects garbage too often.
mocha = GOGC=400 GOMAXPROCS=1 $(BIN)/mocha --parallel --jobs $(JOBS) $(if $(ONLY),--fgrep '$(ONLY)') \
	$(if $(filter $(CLUSTER),$(1)),--require test/support/install-binaries.ts --timeout 600s --slow 60s) \
	$(foreach file,$(EARLY),$(filter $(file),$(1))) $(filter-out $(EARLY),$(1))

.PHONY: help demo sandbox image test test-long lint typecheck test-unit test-cluster test-operators test-package test-matrix record record-release chaos bench build crds format clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' Makefile

demo: build ## Tell the main story in a sandbox, with real kubectl
	@$(BIN)/tsx scripts/demo.ts

sandbox: build ## Start a throwaway cluster with Modwarden on it
	@node dist/src/cli/main.js sandbox

test: lint typecheck build ## Run the linter, the type checker, the unit tests and the main cluster tests (ALL=1: all)
	@$(call mocha,$(if $(ALL),$(CLUSTER),$(MAIN)) $(UNIT))

test-long: build ## Run the other cluster tests
	@$(call mocha,$(filter-out $(MAIN),$(CLUSTER)))

lint: $(INSTALLED) ## Check style, import direction, cycles and formatting
	$(BIN)/oxlint --type-aware --deny-warnings
	$(BIN)/oxfmt --check

typecheck: $(INSTALLED) ## Check the types of the source
	$(BIN)/tsc -p tsconfig.json

test-unit: build ## Run the tests that need no cluster (ONLY=<words of a name> picks some)
	@$(call mocha,$(UNIT))

test-cluster: build ## Run all tests on a real API server (ONLY= works here too)
	@$(call mocha,$(CLUSTER))

record: build ## Run kubectl and promtool for each result that the tests keep on record, and record those again
	@test -n "$$MODWARDEN_CORPUS" || { echo 'Set MODWARDEN_CORPUS: some results are for real manifests.' >&2; exit 2; }
	@test -n "$$MODWARDEN_PROMTOOL_3" || { echo 'Set MODWARDEN_PROMTOOL_3 to a promtool of Prometheus 3.' >&2; exit 2; }
	echo '{}' > test/support/recorded.json
	RECORD=true GOGC=400 $(BIN)/mocha --timeout 600s $(call cluster,kustomize) test/long/real-modules.test.ts test/unit/slo/firing*.test.ts

test-operators: build ## Install, upgrade and uninstall real operators, with Helm and kubectl too (needs MODWARDEN_CORPUS)
	GOGC=400 $(BIN)/mocha --require test/support/install-binaries.ts --timeout 600s --slow 120s $(if $(ONLY),--fgrep '$(ONLY)') test/long/*.test.ts

test-package: build ## Build the image and a release, install from a tarball and from git, and try each (needs buildah)
	$(BIN)/mocha --timeout 600s --slow 300s $(if $(ONLY),--fgrep '$(ONLY)') test/package/*.test.ts

test-matrix: build ## Run the cluster tests on Kubernetes 1.30 and Node 24 (needs micromamba)
	scripts/test-matrix.sh

record-release: $(INSTALLED) ## Record a release's interface and stored objects (FROM=<its built checkout>)
	node --import tsx test/released/record.ts $(FROM)

chaos: build ## Install, upgrade and remove under kills and faults (CHAOS_RUNS=200, REPLICA_RUNS=24, CHAOS_SEED=1)
	CHAOS_RUNS=$(CHAOS_RUNS) $(BIN)/mocha test/cluster/chaos.test.ts
	CHAOS_RUNS=$(REPLICA_RUNS) $(BIN)/mocha test/cluster/chaos-replicas.test.ts

bench: build ## Measure speed and memory (ONLY=<case> picks one)
	node --import tsx test/bench/main.ts $(ONLY)

image: ## Build the container image (IMAGE=modwarden:dev, BUILDER=docker, podman or buildah)
	$(or $(BUILDER),$(error None of docker, podman and buildah works here. Install or start one; `docker info` and its like say what fails)) build --tag $(IMAGE) .

build: $(INSTALLED) ## Compile into dist/
	@npm run --silent build

crds: $(INSTALLED) ## Write manifests/crds from the schemas
	$(BIN)/tsx scripts/generate-crds.ts

format: $(INSTALLED) ## Format the code
	$(BIN)/oxfmt

clean: ## Delete what was built or installed here
	rm -rf dist node_modules

$(INSTALLED): package.json package-lock.json
	npm ci --ignore-scripts
	@touch $@
