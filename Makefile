# Building and running need only Go, make and bash.

GO            ?= go
GOLANGCI_LINT ?= golangci-lint
LAB           ?= locking
BENCH         ?= .
FUZZTIME      ?= 20s
ROUNDS        ?= 20
# Empty means the version that Go records from Git.
VERSION       ?=
PLATFORMS     ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST          ?= dist
IMAGE         ?= labs
ENGINE        ?= $(shell command -v podman || echo docker)
PAGE          := cmd/labs/internal/web/page

SHELL := bash
export CHECKPOINT_DISABLE = 1

.PHONY: build run page page-tools tools test test-full test-slow test-race test-matrix test-soak test-cluster bench fuzz lint picture dist image clean
.NOTPARALLEL:

# Go knows better than make whether anything changed. With no flag that the
# tests and the linter lack, all three share one compilation of the libraries.
build:
	$(GO) build -ldflags '-X main.version=$(VERSION)' -o bin/labs ./cmd/labs

run: build
	@bin/labs run $(LAB)

# The page's bundle is committed, so only a change to the page needs Node.js.
page: page-tools
	cd $(PAGE) && node build.js

page-tools: $(PAGE)/node_modules/.package-lock.json
$(PAGE)/node_modules/.package-lock.json: $(PAGE)/package-lock.json
	cd $(PAGE) && npm ci --ignore-scripts

# The tests also need az, aws, bwrap and browsers, which only the system's packages have.
tools: build
	@.ci/packages
	@source .ci/provide && provide_test_programs
	bin/labs install --backend all --tool all

# The lab backends waits out Consul's real time-outs, so only test-full plays all of it.
test: tools page-tools
	bin/labs test $(filter-out backends,$(shell cat labs/course.txt))
	for scene in consul-refusal gcs oci; do bin/labs test backends --scene $$scene || exit; done
	bin/labs test locking --backend s3 --tool tofu
	.ci/with-tools $(GO) test -timeout 20m ./...
	cd $(PAGE) && '$(CURDIR)/.ci/with-tools' node --test --test-reporter=spec --test-concurrency=2 test/*.test.js

# The parts often wait for servers, so two run at a time. One that fails does not stop
# the other two. The soak comes last, as it fills every core by itself.
test-full: tools page-tools
	@.ci/packages full
	echo test-slow test-race test-matrix | xargs -n 1 -P 2 $(MAKE) --no-print-directory --old-file=tools
	$(MAKE) --no-print-directory --old-file=tools test-soak

# The engine's tests take longest, so they start first.
test-slow: tools page-tools
	@.ci/packages full
	GOOS=darwin $(GO) vet -tags full ./...
	.ci/with-tools $(GO) test -tags full -count=1 -timeout 120m ./engine ./...

test-race: tools page-tools
	@.ci/packages full
	.ci/with-tools $(GO) test -race -count=1 -timeout 60m ./...

test-matrix: tools
	bin/labs test --backend all --tool tofu
	bin/labs test --backend all
	.ci/with-tools bin/labs test examples/course </dev/null

test-soak: tools
	.ci/with-tools .ci/soak bin/labs $(LAB) $(ROUNDS)

# It needs root and cgroup v1. See docs/kubernetes.md.
test-cluster: tools page-tools
	@.ci/packages full
	.ci/test-cluster

# Each benchmark prints rows of a table. They take turns, since they share the cores.
bench: tools page-tools
	@bin/labs install --tool-version "$$(sed -n 's/.*pinned: *"\(.*\)".*/\1/p' engine/internal/provision/product.go | head -1)" >&2
	@printf '%s\n' '| Work | Measured | Baseline | Ratio | Target |' '|---|---|---|---|---|'
	@set -o pipefail; .ci/with-tools $(GO) test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m \
		./engine ./cmd/labs/internal/uitest ./cmd/labs/internal/host | sed -uE '/^(goos|goarch|pkg|cpu|Benchmark|PASS|ok|$$)/d'
	@[[ ! Page =~ $(BENCH) ]] || { source .ci/provide && provide ttyd 1.7.7 && cd $(PAGE) && '$(CURDIR)/.ci/with-tools' node test/bench.js; }

fuzz:
	.ci/fuzz $(FUZZTIME)

# The linter's cache holds paths, so one that is shared with a deleted checkout reports false faults.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/.lint-cache
lint: page-tools
	$(GO) build ./...
	$(GO) vet -tags full ./...
	$(GOLANGCI_LINT) run --build-tags full ./...
	GO='$(GO)' .ci/released
	cd $(PAGE) && npm run --silent check
	built=$$(mktemp -d) && trap 'rm -r "$$built"' EXIT && cd $(PAGE) && node build.js "$$built" && \
		{ diff -rq "$$built" ../dist || { echo 'The bundle is out of date: run make page' >&2; exit 1; }; }

picture: build page-tools
	cd $(PAGE) && '$(CURDIR)/.ci/with-tools' node test/picture.js '$(CURDIR)/docs/page.png'
	.ci/with-tools $(GO) test ./cmd/labs/internal/uitest -run README -picture $(CURDIR)/docs/screen.svg

dist:
	GO='$(GO)' VERSION='$(VERSION)' .ci/dist '$(DIST)' $(PLATFORMS)

image:
	$(ENGINE) build --file deploy/Containerfile --build-arg VERSION='$(VERSION)' --tag '$(IMAGE)' .

clean:
	rm -rf bin dist
