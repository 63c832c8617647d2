package compute

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

var probeFields = map[string]string{
	"HTTP": "httpHealthCheck", "HTTPS": "httpsHealthCheck", "HTTP2": "http2HealthCheck", "TCP": "tcpHealthCheck",
	"SSL": "sslHealthCheck", "GRPC": "grpcHealthCheck", "GRPC_WITH_TLS": "grpcTlsHealthCheck", "UDP": "udpHealthCheck",
}

func (*Service) completeHealthCheck(d *draft) error {
	protocol := text(d.next, "type")
	for other, field := range probeFields {
		if _, has := d.next[field]; has != (other == protocol) {
			return errInvalid("type", protocol, "Exactly one protocol-specific health check must be given, and match the type.")
		}
	}
	probe := child(d.next, probeFields[protocol])
	if strings.HasPrefix(protocol, "HTTP") {
		fill(probe, Object{"requestPath": "/", "proxyHeader": "NONE"})
	} else if protocol == "TCP" || protocol == "SSL" {
		fill(probe, Object{"proxyHeader": "NONE"})
	}
	if timeout := number(d.next, "timeoutSec"); timeout > number(d.next, "checkIntervalSec") {
		return errInvalid("timeoutSec", timeout, "TimeoutSec should be less than checkIntervalSec.")
	}
	return nil
}

func (s *Service) completeBackendService(d *draft) error {
	if text(d.next, "loadBalancingScheme") == "INTERNAL" {
		fill(d.next, Object{"protocol": "TCP"})
	} else {
		fill(d.next, Object{"protocol": "HTTP", "port": 80.0, "portName": "http"})
	}
	s.hashIAPSecret(d)
	if checks := items(d.next, "healthChecks"); len(checks) > 1 {
		return errInvalid("healthChecks", checks, "At most one health check can be specified.")
	}
	seen := map[string]bool{}
	for i, backend := range children(d.next, "backends") {
		fill(backend, Object{"capacityScaler": 1.0})
		at, group := fmt.Sprintf("backends[%d].", i), text(backend, "group")
		if seen[group] {
			return errInvalid(at+"group", group, "Duplicate groups in backend service.")
		}
		seen[group] = true
		if err := checkBackend(d.next, backend, at); err != nil {
			return err
		}
	}
	return nil
}

func checkBackend(service, backend Object, at string) error {
	group, ok := parseLink(text(backend, "group"), "")
	endpoints := group.collection == "networkEndpointGroups"
	switch scale := number(backend, "capacityScaler"); {
	case !ok:
		return errRequired(at + "group")
	case scale != 0 && (scale < 0.1 || scale > 1):
		return errInvalid(at+"capacityScaler", scale, "Must be 0, or from 0.1 to 1.")
	case scale == 0 && len(items(service, "backends")) == 1:
		return errInvalid(at+"capacityScaler", scale, "The only backend of a backend service cannot have a capacity of 0.")
	case endpoints && number(backend, "maxUtilization") != 0:
		return errInvalid(at+"maxUtilization", backend["maxUtilization"], "Not supported for network endpoint groups.")
	case endpoints && group.level() == zonal && service["healthChecks"] == nil:
		return errInvalid("healthChecks", nil, "At least one health check needs to be specified.")
	}
	return nil
}

// hashIAPSecret leaves only the secret's hash to be stored.
func (s *Service) hashIAPSecret(d *draft) {
	const secretField, hashField = "oauth2ClientSecret", "oauth2ClientSecretSha256"
	iap := child(d.next, "iap")
	if secret, ok := iap[secretField].(string); ok {
		sum := sha256.Sum256([]byte(secret))
		iap[hashField] = hex.EncodeToString(sum[:])
		delete(iap, secretField)
	} else if d.verb == VerbUpdate && s.switches.PutKeepsIAPSecret {
		carry(d.next, d.old, "iap."+hashField)
	}
}

func (*Service) completeURLMap(d *draft) error {
	matchers := map[string]bool{}
	for i, matcher := range children(d.next, "pathMatchers") {
		name := text(matcher, "name")
		if matchers[name] {
			return errInvalid(fmt.Sprintf("pathMatchers[%d].name", i), name, "Duplicate path matcher name.")
		}
		matchers[name] = true
	}
	for i, rule := range children(d.next, "hostRules") {
		if name := text(rule, "pathMatcher"); !matchers[name] {
			return errInvalid(fmt.Sprintf("hostRules[%d].pathMatcher", i), name, "No path matcher has that name.")
		}
	}
	return nil
}

func (s *Service) completeGRPCProxy(d *draft) error {
	urlMap := s.resources[strings.TrimPrefix(text(d.next, "urlMap"), v1.link(""))]
	if urlMap == nil {
		return nil
	}
	for _, path := range urlMap.uses {
		if service := s.follow(path); service != nil && service["protocol"] != "GRPC" {
			return errInvalid("urlMap", d.next["urlMap"], "The backend service '"+path+"' must have protocol GRPC.")
		}
	}
	return nil
}

var (
	labelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	labelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

const maxLabels = 64

func checkLabels(labels Object) error {
	if len(labels) > maxLabels {
		return errInvalid("labels", len(labels), fmt.Sprintf("At most %d labels are allowed.", maxLabels))
	}
	for key := range labels {
		if !labelKey.MatchString(key) || !labelValue.MatchString(text(labels, key)) {
			return errInvalid("labels", key+"="+text(labels, key), "The label violates format constraints.")
		}
	}
	return nil
}

func applyLabels(d *draft, request Object) error {
	if request["labelFingerprint"] != d.old["labelFingerprint"] {
		return core.Errorf(conditionNotMet, "Labels fingerprint either invalid or resource labels have changed")
	}
	carry(d.next, request, "labels")
	return nil
}

func applyTarget(d *draft, request Object) error {
	was, _ := parseLink(text(d.old, "target"), d.project)
	if now, _ := parseLink(text(request, "target"), d.project); now.collection != was.collection {
		return errInvalid("target", request["target"], "The new target must be of the same type as the old one.")
	}
	carry(d.next, request, "target")
	return nil
}

// endpointsField is stored with a group and, being in no schema, is never shown.
const endpointsField = "endpoints"

func attachEndpoints(d *draft, request Object) error {
	if err := detachEndpoints(d, request); err != nil {
		return err
	}
	setEndpoints(d, append(items(d.next, endpointsField), items(request, "networkEndpoints")...))
	return nil
}

func detachEndpoints(d *draft, request Object) error {
	named := items(request, "networkEndpoints")
	if named == nil {
		return errRequired("networkEndpoints")
	}
	setEndpoints(d, slices.DeleteFunc(items(d.next, endpointsField), func(held any) bool {
		return slices.ContainsFunc(named, func(other any) bool { return reflect.DeepEqual(held, other) })
	}))
	return nil
}

func setEndpoints(d *draft, endpoints []any) {
	d.next[endpointsField], d.next["size"] = endpoints, float64(len(endpoints))
}
