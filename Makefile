# `make demo` and `make test` need only Go and make: they install the rest.

GOLANGCI_LINT := .tools/golangci-lint-v2.15.0
BUF := .tools/buf-v1.68.4

# The Hadoop release that the integration tests run on, if not the default.
HADOOP ?= $(GOSUBMIT_TEST_HADOOP)
# More flags for the integration tests, and the packages to run.
TESTFLAGS ?=
INTEGRATION ?= ./integration/...

export GOSUBMIT_TEST_HADOOP := $(HADOOP)
WITH_SANDBOX := GOSUBMIT_TEST_BINARY="$(CURDIR)/bin/gosubmit" go run ./integration/internal/withsandbox

.PHONY: build demo test test-unit test-integration test-full bench lint generate clean
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -trimpath -o bin/gosubmit ./cmd/gosubmit

demo: build
	@scripts/install-tools jdk maven
	bin/gosubmit demo

test: test-unit test-integration

test-full: TAGS := full
test-full: test

test-unit:
	@scripts/install-tools cc
	go vet -tags full ./...
	go test -race -tags "$(TAGS)" $$(go list ./... | grep -v /integration/)

# One package at a time: they share a sandbox, and some start more.
test-integration: build
	@scripts/install-tools cc jdk maven kdc kcm keyutils python
	$(WITH_SANDBOX) go test -race -tags "$(TAGS)" -p 1 -count 1 -timeout 60m $(TESTFLAGS) $(INTEGRATION)

bench: build
	@scripts/install-tools jdk maven python
	$(WITH_SANDBOX) go run ./integration/bench

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run

generate: $(BUF)
	cd internal/pb && ../../$(BUF) generate

clean:
	rm -rf bin .tools

.tools/golangci-lint-%:
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
	mv .tools/golangci-lint $@

.tools/buf-%:
	GOBIN="$(CURDIR)/.tools" go install github.com/bufbuild/buf/cmd/buf@$*
	mv .tools/buf $@
