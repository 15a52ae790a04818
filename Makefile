BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json

IMAGE ?= modwarden:dev
CHAOS_RUNS ?= 200

# An API server for each file is most of what the tests cost, so `make test` runs the files that hold the promises, and one
# for each other component. `make test-long` runs all others, and so any new one.
FIRST := removal main-story lifecycle preflight entangled-objects upgrade-while-blocked crash drift unmanage admission \
	webhook-hazards module-config slo monitors-kpack crds guard manual
FIRST_FILES := $(FIRST:%=test/cluster/%.test.ts)
OTHER_FILES := $(filter-out $(FIRST_FILES),$(wildcard test/cluster/*.test.ts))
# At its default, Go spends much of the API server's time on collecting garbage.
ON_CLUSTER := GOGC=400 $(BIN)/mocha --require test/support/install-binaries.ts --timeout 300s --slow 60s --parallel --jobs 4

.PHONY: help demo sandbox image test test-long lint typecheck test-unit test-cluster test-package test-matrix chaos bench build crds format clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile

demo: build ## Tell the main story in a sandbox, with real kubectl
	@$(BIN)/tsx scripts/demo.ts

sandbox: build ## Start a throwaway cluster with Modwarden on it
	@node dist/src/cli/main.js sandbox

test: lint typecheck test-unit ## Run the linter, the type checker, the unit tests and the main cluster tests
	$(ON_CLUSTER) $(FIRST_FILES)

test-long: build ## Run the other cluster tests
	$(ON_CLUSTER) $(OTHER_FILES)

lint: $(INSTALLED) ## Check style, import direction, cycles and formatting
	$(BIN)/oxlint --type-aware --deny-warnings
	$(BIN)/oxfmt --check

typecheck: $(INSTALLED) ## Check the types of the source
	$(BIN)/tsc -p tsconfig.json

test-unit: build ## Run the tests that need no cluster (ONLY=<words of a name> picks some)
	$(BIN)/mocha 'test/unit/**/*.test.ts' --parallel --jobs 2 $(if $(ONLY),--fgrep '$(ONLY)')

test-cluster: build ## Run all tests on a real API server (ONLY= works here too)
	$(ON_CLUSTER) $(FIRST_FILES) $(OTHER_FILES) $(if $(ONLY),--fgrep '$(ONLY)')

test-package: build ## Install from a tarball, from git and by the Dockerfile's steps, and try each
	$(BIN)/mocha 'test/package/**/*.test.ts' --timeout 600s --slow 300s

test-matrix: build ## Run the cluster tests on Kubernetes 1.30 and Node 24 (needs micromamba)
	scripts/test-matrix.sh

chaos: build ## Install, upgrade and remove under kills and faults (CHAOS_RUNS=200, CHAOS_SEED=1)
	CHAOS_RUNS=$(CHAOS_RUNS) $(BIN)/mocha test/cluster/chaos.test.ts

bench: build ## Measure speed and memory (ONLY=<case> picks one)
	node --import tsx test/bench/main.ts $(ONLY)

image: ## Build the container image (IMAGE=modwarden:dev)
	docker build --tag $(IMAGE) .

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
