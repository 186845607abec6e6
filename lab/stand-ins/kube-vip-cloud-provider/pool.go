package main

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

type span struct {
	first    netip.Addr
	contains func(netip.Addr) bool
}

type pool []span

// findPool uses one key alone: any CIDR key hides every range key.
func findPool(config map[string]string, namespace string) (pool, error) {
	for key := range config {
		if !strings.HasPrefix(key, "cidr-") && !strings.HasPrefix(key, "range-") {
			return nil, fmt.Errorf("the key %s is not implemented by the stand-in", key)
		}
	}
	for _, key := range []string{"cidr-" + namespace, "cidr-global", "range-" + namespace, "range-global"} {
		if text, found := config[key]; found {
			return parsePool(text)
		}
	}
	return nil, errors.New("no address pools could be found")
}

func parsePool(text string) (pool, error) {
	parse := parseRange
	if strings.Contains(text, "/") {
		parse = parseCIDR
	}
	var spans pool
	for part := range strings.SplitSeq(text, ",") {
		s, err := parse(part)
		if err != nil {
			return nil, fmt.Errorf("unable to parse %q: %w", part, err)
		}
		spans = append(spans, s)
	}
	slices.SortFunc(spans, func(a, b span) int { return a.first.Compare(b.first) })
	return spans, nil
}

func parseCIDR(text string) (span, error) {
	prefix, err := netip.ParsePrefix(text)
	return span{prefix.Masked().Addr(), prefix.Contains}, err
}

func parseRange(text string) (span, error) {
	from, to, _ := strings.Cut(text, "-")
	first, firstErr := netip.ParseAddr(from)
	last, lastErr := netip.ParseAddr(to)
	return span{first, func(a netip.Addr) bool { return a.IsValid() && a.Compare(last) <= 0 }}, errors.Join(firstErr, lastErr)
}

func (p pool) firstFree(ipv6 bool, taken []string) (string, bool) {
	for _, s := range p {
		for address := s.first; s.first.Is6() == ipv6 && s.contains(address); address = address.Next() {
			text := address.String()
			if !slices.Contains(taken, text) && !strings.HasSuffix(text, ".0") && !strings.HasSuffix(text, ".255") {
				return text, true
			}
		}
	}
	return "", false
}
