package compute

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/manifest"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// wanted is a manifest made ready for comparing.
type wanted struct {
	resource api.Resource
	kind     *computekind.Kind
	policy   api.Policy
	spec     object
	version  version
	// declaredSecrets, secrets and values are keyed by manifest path. A secret that is not known has no value.
	declaredSecrets map[string]object
	secrets, values map[string]string
}

func prepare(resource api.Resource) (*wanted, error) {
	kind, err := kindOf(resource.Path)
	if err != nil {
		return nil, err
	}
	w := &wanted{resource: resource, kind: kind, policy: resource.Policy(), version: stable, declaredSecrets: map[string]object{}}
	if err := decode(bytes.NewReader(resource.Spec), &w.spec); err != nil {
		return nil, problem(api.ProblemRefused, "the stored spec is not a JSON object; apply the manifest again")
	}
	w.use(resource.References)
	return w, w.survey(kind.Spec, w.spec, "spec")
}

// survey finds the secrets and the beta fields. A field that it does not know came from a newer client.
func (w *wanted) survey(field *computekind.Field, declared any, path string) error {
	if field.Beta {
		w.version = beta
	}
	for _, entry := range listOf(declared) {
		if err := w.survey(field, entry, path); err != nil {
			return err
		}
	}
	if field.Type == computekind.Secret {
		w.declaredSecrets[path] = objectOf(declared)
	}
	if field.Type != computekind.Object {
		return nil
	}
	for name, value := range objectOf(declared) {
		if member := field.Member(name); member != nil {
			if err := w.survey(member, value, path+"."+name); err != nil {
				return err
			}
		} else if field != w.kind.Spec || name != "location" && name != "resourceID" {
			return problem(api.ProblemRefused, "this worker does not know %s.%s; upgrade it", path, name)
		}
	}
	return nil
}

func (w *wanted) use(references []api.Reference) {
	w.values = make(map[string]string, len(references))
	for _, reference := range references {
		w.values[reference.Field] = reference.Value
	}
}

// rotates reports whether a secret can change without a new manifest.
func (w *wanted) rotates() bool {
	for _, secret := range w.declaredSecrets {
		if secret["valueFrom"] != nil {
			return true
		}
	}
	return false
}

// readSecrets fills in the values. They stay inside the activity.
func (s *Service) readSecrets(ctx context.Context, w *wanted, exists bool) error {
	w.secrets = map[string]string{}
	for path, declared := range w.declaredSecrets {
		if value := text(declared["value"]); value != "" && value != manifest.Masked {
			w.secrets[path] = value
		} else if value != "" && !exists {
			return dependency(api.ReasonDependencyInvalid, "%s: this is a mask, and there is no secret in the cloud to keep; use valueFrom.secretKeyRef", path)
		}
		if declared["valueFrom"] == nil || s.sources.Planned != nil || exists && w.policy.Ignores(path) {
			continue
		}
		name, key := text(at(declared, "valueFrom.secretKeyRef.name")), text(at(declared, "valueFrom.secretKeyRef.key"))
		what := path + ": key " + key + " of Secret " + w.resource.Namespace + "/" + name
		if s.sources.Secrets == nil {
			return dependency(api.ReasonDependencyNotFound, "%s cannot be read, as the worker has no source of secrets; start it with --secrets-dir", what)
		}
		value, err := s.sources.Secrets.Secret(ctx, w.resource.Namespace, name, key)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return dependency(api.ReasonDependencyNotFound, "%s was not found (%v); Hawser goes on once it is there", what, err)
		case err != nil:
			return dependency(api.ReasonDependencyNotReady, "%s cannot be read (%v); Hawser goes on once it can", what, err)
		case value == "":
			return dependency(api.ReasonDependencyNotReady, "%s is empty; Hawser goes on once it has a value", what)
		}
		w.secrets[path] = value
	}
	return nil
}
