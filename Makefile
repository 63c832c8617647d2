# Every target builds with the same compiler flags, so the Temporal server is compiled once.
# Leaving out debug information changes only the link, and makes it much faster.
LDFLAGS := -s -w
WORKFLOWCHECK_VERSION := v0.6.0

# A Go tool gets a folder per version, so that a new pin installs it again.
WORKFLOWCHECK := bin/tools/workflowcheck-$(WORKFLOWCHECK_VERSION)/workflowcheck

.PHONY: build test lint tools

# Builds bin/hawser.
build:
	go build -ldflags='$(LDFLAGS)' -o bin/hawser ./cmd/hawser

# Runs every test. Pass more flags with TESTFLAGS, such as TESTFLAGS='-run Drain -v'.
test: tools
	go test -ldflags='$(LDFLAGS)' -timeout 30m $(TESTFLAGS) ./...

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
