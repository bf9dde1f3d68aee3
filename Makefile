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

SHELL := bash
export CHECKPOINT_DISABLE = 1

.PHONY: build run tools test test-full bench fuzz lint picture dist clean
.NOTPARALLEL:

# Go knows better than make whether anything changed. With no flag that the
# tests and the linter lack, all three share one compilation of the libraries.
build:
	$(GO) build -ldflags '-X main.version=$(VERSION)' -o bin/labs ./cmd/labs

run: build
	@bin/labs run $(LAB)

# The tests also need az, curl and bwrap, which only the system's packages have.
tools: build
	@.ci/packages
	bin/labs install --backend all --tool all

test: tools
	bin/labs test
	for backend in azurerm pg s3; do bin/labs test locking --backend $$backend || exit; done
	.ci/with-tools $(GO) test -timeout 20m ./...

test-full: tools
	@.ci/packages full
	GOOS=darwin $(GO) vet -tags full ./...
	bin/labs test --backend all
	bin/labs test --backend all --tool tofu
	.ci/with-tools $(GO) test -tags full -count=1 -timeout 60m ./...
	.ci/with-tools $(GO) test -race -count=1 -timeout 60m ./...
	.ci/with-tools .ci/soak bin/labs $(LAB) $(ROUNDS)

# Each benchmark prints rows of a table. They take turns, since they share the cores.
bench: tools
	@bin/labs install --tool-version "$$(sed -n 's/.*pinned: *"\(.*\)".*/\1/p' engine/internal/provision/product.go | head -1)" >&2
	@printf '%s\n' '| Work | Measured | Baseline | Ratio | Target |' '|---|---|---|---|---|'
	@set -o pipefail; .ci/with-tools $(GO) test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m \
		./engine ./cmd/labs/internal/uitest | grep --line-buffered -Ev '^(goos|goarch|pkg|cpu|Benchmark|PASS|ok|$$)'

fuzz:
	.ci/fuzz $(FUZZTIME)

lint:
	$(GO) build ./...
	$(GO) vet -tags full ./...
	$(GOLANGCI_LINT) run --build-tags full ./...
	GO='$(GO)' .ci/released

picture:
	.ci/with-tools $(GO) test ./cmd/labs/internal/uitest -run README -picture $(CURDIR)/docs/screen.svg

dist:
	GO='$(GO)' VERSION='$(VERSION)' .ci/dist '$(DIST)' $(PLATFORMS)

clean:
	rm -rf bin dist
