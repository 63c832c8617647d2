// Package integration tests the whole product against real servers. It holds only tests.
//
// The tests build the hawser binary once and share one `hawser up --no-worker`, each in a Temporal namespace of its own.
// HAWSER_TEST_BINARY names a binary to use instead, which saves linking Temporal's server on every run.
package integration
