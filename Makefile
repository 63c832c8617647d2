# Every target builds with the same compiler flags, so the Temporal server is compiled once.
# Leaving out debug information changes only the link, and makes it much faster.
LDFLAGS := -s -w
WORKFLOWCHECK_VERSION := v0.6.0
KUEUE_VERSION := v0.17.8

# A Go tool gets a folder per version, so that a new pin installs it again.
WORKFLOWCHECK := bin/tools/workflowcheck-$(WORKFLOWCHECK_VERSION)/workflowcheck
KUEUE := bin/tools/kueue-$(KUEUE_VERSION)/kueue

.PHONY: build test test-kueue lint tools

# Builds bin/hawser.
build:
	go build -ldflags='$(LDFLAGS)' -o bin/hawser ./cmd/hawser

# Runs every test. Pass more flags with TESTFLAGS, such as TESTFLAGS='-run Drain -v'.
test: tools
	go test -ldflags='$(LDFLAGS)' -timeout 30m $(TESTFLAGS) ./...

# Tests `gc workloads` against Kueue's own manager, which it first builds, once.
test-kueue: tools $(KUEUE)
	HAWSER_TEST_KUEUE="$(CURDIR)/$(dir $(KUEUE))" go test -tags kueue -ldflags='$(LDFLAGS)' -count=1 -run TestKueueManager $(TESTFLAGS) ./integration

# Checks style, the import rules and that workflow code is deterministic.
lint: $(WORKFLOWCHECK)
	scripts/install-tools scripts/lint-tools.txt .tools
	PATH="$(CURDIR)/.tools/bin:$$PATH" golangci-lint run ./...
	go vet ./...
	$(WORKFLOWCHECK) -test=false -config .workflowcheck.yaml ./workflows/...

# Puts the outside programs that some tests need in .tools.
tools:
	scripts/install-tools scripts/test-tools.txt .tools

$(WORKFLOWCHECK):
	GOBIN="$(CURDIR)/$(@D)" go install go.temporal.io/sdk/contrib/tools/workflowcheck@$(WORKFLOWCHECK_VERSION)

$(KUEUE):
	scripts/build-kueue $(KUEUE_VERSION) $(@D)
