//go:build profile

package main

import (
	"net/http"
	_ "net/http/pprof"
	"os"
)

// With -tags profile, `up` and `worker` serve Go's profiles on loopback.
func init() {
	if len(os.Args) > 1 && (os.Args[1] == "up" || os.Args[1] == "worker") {
		go func() { _ = http.ListenAndServe("127.0.0.1:6060", nil) }()
	}
}
