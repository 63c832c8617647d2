package compute

import (
	"encoding/binary"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// Allocations come from ranges that are never routed on the internet.
var (
	externalRange = netip.MustParsePrefix("198.18.0.0/15")
	internalRange = netip.MustParsePrefix("10.128.0.0/9")
	ipv6Range     = netip.MustParsePrefix("2001:db8::/100")
)

// reservation is an IP within a project's scope.
type reservation struct{ parent, ip string }

// allocate returns the next IP that no address in the scope has reserved.
func (s *Service) allocate(d *draft, internal bool) string {
	pool := externalRange
	if d.next["ipVersion"] == "IPV6" {
		pool = ipv6Range
	} else if internal {
		pool = internalRange
	}
	for {
		s.counters.IPs++
		raw := pool.Addr().AsSlice()
		tail, size := raw[len(raw)-4:], uint32(1)<<(pool.Addr().BitLen()-pool.Bits())
		binary.BigEndian.PutUint32(tail, binary.BigEndian.Uint32(tail)+s.counters.IPs%size)
		ip, _ := netip.AddrFromSlice(raw)
		if s.reserved[reservation{d.parent(), ip.String()}] == "" || s.counters.IPs >= size {
			return ip.String()
		}
	}
}

func (s *Service) completeAddress(d *draft) error {
	internal := d.next["addressType"] == "INTERNAL"
	if internal {
		fill(d.next, Object{"purpose": "GCE_ENDPOINT"})
	}
	if text(d.next, "address") == "" {
		d.next["address"] = s.allocate(d, internal)
	}
	if _, err := netip.ParseAddr(text(d.next, "address")); err != nil {
		return errInvalid("address", d.next["address"], "Must be a valid IP address.")
	}
	return nil
}

func (s *Service) completeRule(d *draft) error {
	target := text(d.next, "target")
	if (target == "") == (d.next["backendService"] == nil) {
		return errInvalid("target", target, "Exactly one of target and backendService must be given.")
	}
	// Private Service Connect has no scheme.
	if target != "all-apis" && target != "vpc-sc" && !strings.Contains(target, "/serviceAttachments/") {
		fill(d.next, Object{"loadBalancingScheme": "EXTERNAL"})
	}
	internal := !strings.HasPrefix(text(d.next, "loadBalancingScheme"), "EXTERNAL")
	if internal && d.next["subnetwork"] == nil {
		fill(d.next, Object{"network": v1.link("projects/" + d.project + "/" + defaultNetwork)})
	}
	if err := completePortRange(d.next); err != nil {
		return err
	}
	if err := s.resolveRuleIP(d, internal); err != nil {
		return err
	}
	if s.follow(target)["validateForProxyless"] == true && d.next["IPAddress"] != "0.0.0.0" {
		return errInvalid("IPAddress", d.next["IPAddress"], "Must be 0.0.0.0 for a gRPC proxy with validateForProxyless.")
	}
	return nil
}

var portRange = regexp.MustCompile(`^(\d{1,5})(?:-(\d{1,5}))?$`)

func completePortRange(rule Object) error {
	given := text(rule, "portRange")
	if given == "" {
		return nil
	}
	if m := portRange.FindStringSubmatch(given); m != nil {
		if m[2] == "" {
			m[2] = m[1]
		}
		low, _ := strconv.Atoi(m[1])
		if high, _ := strconv.Atoi(m[2]); low <= high && high <= 65535 {
			rule["portRange"] = m[1] + "-" + m[2]
			return nil
		}
	}
	return errInvalid("portRange", given, "Must be a port, or a range of ports.")
}

// resolveRuleIP turns an address's link or name into its IP, and gives a rule without one an IP of its own.
func (s *Service) resolveRuleIP(d *draft, internal bool) error {
	given := text(d.next, "IPAddress")
	if given == "" {
		d.next["IPAddress"] = s.allocate(d, internal)
		return nil
	}
	ip, _, _ := strings.Cut(given, "/")
	if _, err := netip.ParseAddr(ip); err == nil {
		return nil
	}
	address, ok := parseLink(given, d.project)
	if !ok && namePattern.MatchString(given) {
		address = place{d.project, d.scope, "addresses", given}
	}
	if address.collection != "addresses" || address.scope != d.scope {
		return errInvalid("IPAddress", given, "Must be an IP address, or an address resource in the rule's scope.")
	}
	if err := s.checkReferences([]string{address.path()}); err != nil {
		return err
	}
	d.next["IPAddress"] = s.follow(address.path())["address"]
	d.address = address.path()
	return nil
}
