package compute

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"strings"

	"google.golang.org/api/googleapi"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/manifest"
)

// mentionedPath finds the resources that a message of the API's names.
var mentionedPath = regexp.MustCompile(`projects/[-\w.:]+/[-\w/]+`)

// explain makes a failed write fit for status: without secrets, and with the manifest's field where a reference is to blame.
func (w *wanted) explain(err error) *api.Problem {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		answer.Message = w.hide(answer.Message)
	}
	explained, ok := errors.AsType[*api.Problem](err)
	if !ok {
		classified := gcp.Classify(err)
		explained = &api.Problem{Class: api.ProblemClass(classified.Class), Message: classified.Message, RetryAfter: api.Duration(classified.RetryAfter)}
	}
	explained.Message = gcp.Brief(w.hide(explained.Message))
	field := w.fieldNamedIn(explained.Message)
	switch {
	case explained.Class == api.ProblemInUse:
		explained.Message += "; delete that resource or take the reference out of it, and Hawser goes on"
	case field == "":
	case explained.Class == api.ProblemNotFound || explained.Class == api.ProblemRefused && strings.Contains(explained.Message, "not found"):
		return dependency(api.ReasonDependencyNotFound, "%s: %s; create it, or correct the reference", field, explained.Message)
	default:
		explained.Message = field + ": " + explained.Message
	}
	return explained
}

func (w *wanted) hide(message string) string {
	for _, secret := range w.secrets {
		sum := sha256.Sum256([]byte(secret))
		message = strings.NewReplacer(secret, manifest.Masked, hex.EncodeToString(sum[:]), manifest.Masked).Replace(message)
	}
	return message
}

func (w *wanted) fieldNamedIn(message string) string {
	for _, path := range mentionedPath.FindAllString(message, -1) {
		for _, reference := range w.resource.References {
			if pathIn(absolute(w.values[reference.Field], w.resource.Path)) == path {
				return reference.Field
			}
		}
	}
	return ""
}
