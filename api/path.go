package api

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// maxIDLength is the width of the workflow ID column in Temporal's Postgres schema.
const maxIDLength = 255

// Global is the location of resources that have neither region nor zone.
const Global = "global"

// Path is where a resource lives in the cloud.
type Path struct {
	Project string `json:"project"`
	// Level is the segment before the location: "locations", "regions" or "zones", or empty for a global resource.
	Level      string `json:"level,omitempty"`
	Location   string `json:"location"`
	Collection string `json:"collection"`
	Name       string `json:"name"`
}

// Scope is the collection that holds the resource, which is what one Watch polls.
func (p Path) Scope() string {
	if p.Level == "" {
		return "projects/" + p.Project + "/global/" + p.Collection
	}
	return "projects/" + p.Project + "/" + p.Level + "/" + p.Location + "/" + p.Collection
}

// String is the whole cloud path.
func (p Path) String() string { return p.Scope() + "/" + p.Name }

// ID is the Resource workflow's ID: the cloud path, with the tail of a very long name replaced by a hash.
func (p Path) ID() string {
	whole := p.String()
	if len(whole) <= maxIDLength {
		return whole
	}
	sum := sha256.Sum256([]byte(whole))
	tail := "~" + hex.EncodeToString(sum[:12])
	return whole[:maxIDLength-len(tail)] + tail
}

// ParsePath reads a cloud path, or a scope, which gives a Path without a name.
func ParsePath(text string) (Path, error) {
	parts := strings.Split(text, "/")
	if len(parts) > 2 && parts[2] == Global {
		parts = append([]string{parts[0], parts[1], ""}, parts[2:]...)
	}
	if (len(parts) != 5 && len(parts) != 6) || parts[0] != "projects" {
		return Path{}, fmt.Errorf("%q is not a cloud path such as projects/P/locations/R/jobs/NAME", text)
	}
	path := Path{Project: parts[1], Level: parts[2], Location: parts[3], Collection: parts[4]}
	if len(parts) == 6 {
		path.Name = parts[5]
	}
	return path, nil
}
