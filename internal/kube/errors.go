package kube

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ErrReadOnly is the cause of every write that a read-only connection stops.
var ErrReadOnly = errors.New("the worker is read-only")

// Error is a failed call, in words for an operator.
type Error struct {
	// Passing says that the same call may succeed later with nobody's help. A write may have taken effect.
	Passing bool
	message string
	cause   error
}

func (e *Error) Error() string { return e.message }
func (e *Error) Unwrap() error { return e.cause }

// Passing reports whether err holds an Error that may pass.
func Passing(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Passing
}

// Explain words the failure of an action such as "list pods". It gives nil for nil.
func (c *Cluster) Explain(action string, err error) error {
	if err == nil {
		return nil
	}
	word := func(passing bool, format string, args ...any) error {
		return &Error{Passing: passing, message: fmt.Sprintf(format, args...), cause: err}
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	cause := err
	if call, ok := errors.AsType[*url.Error](err); ok {
		cause = call.Err
	}
	switch {
	case errors.Is(err, ErrReadOnly):
		return word(false, "the worker is read-only, so it did not %s", action)
	case untrusted:
		return word(false, "the kubeconfig does not trust the Kubernetes API server at %s; if the cluster was rebuilt, fetch a new one: %v", c.Server, cause)
	case !answered:
		return word(true, "the Kubernetes API server at %s cannot be reached: %v", c.Server, cause)
	case apierrors.IsUnauthorized(err):
		return word(false, "the Kubernetes API server at %s rejects the %s's credentials: renew them", c.Server, c.caller)
	case apierrors.IsForbidden(err):
		return word(false, "the %s may not %s; grant it as deploy/rbac does (%v)", c.caller, action, err)
	}
	code := status.Status().Code
	passing := code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusGone
	return word(passing, "the Kubernetes API server failed to %s: %v", action, err)
}

// Absent reports whether err is the API server's own word that the named object does not exist.
// A 404 from a proxy, or for a resource that is not served, says nothing about the object.
func Absent(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return false
	}
	details := status.Status().Details
	return details != nil && details.Name == name
}
