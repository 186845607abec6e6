package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"homelab-k8s.lab/stand-ins/kube"
)

// Variables of kube-vip that the stand-in acts on, or that change nothing which the lab can see.
var implemented = strings.Fields(`vip_arp vip_arpRate vip_leaderelection vip_leasename vip_leaseduration
	vip_renewdeadline vip_retryperiod vip_loglevel vip_interface vip_subnet vip_address vip_nodename vip_skipdad
	cp_enable cp_namespace svc_enable svc_election svc_leasename`)

// The rest of kube-vip's variables with these prefixes, and its other modes. They may only be off.
var notImplemented = strings.Fields(`vip_preserve_on_leadership_loss vip_leaseannotations vip_loseleadership
	vip_loseleadership_timeout_seconds vip_interfaceloglobal vip_servicesinterface vip_allow_interface_not_up
	vip_ddns vip_singlenode vip_startleader vip_wireguard vip_routingtable vip_routingtableid vip_routingtabletype
	vip_routingprotocol vip_cleanroutingtable vip_configmap cp_detect svc_namespace lb_class_only lb_class_name
	bgp_enable lb_enable enable_node_labeling k8s_config_file config_file`)

type settings struct {
	address                                            netip.Prefix
	interfaceName, nodeName, namespace, lease, metrics string
	controlPlane, services                             bool
	timing                                             kube.Timing
	arpRate                                            time.Duration
}

func checkVariableNames() error {
	ours := regexp.MustCompile(`^(vip|cp|svc)_`)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(notImplemented, name) {
			if value != "" && value != "false" {
				return fmt.Errorf("%s is not implemented by the stand-in", name)
			}
		} else if ours.MatchString(name) && !slices.Contains(implemented, name) {
			return fmt.Errorf("kube-vip has no variable %s", name)
		}
	}
	return nil
}

func readSettings(metrics string) (settings, error) {
	problems := []error{checkVariableNames()}
	isOn := func(name string) bool {
		on, err := strconv.ParseBool(cmp.Or(os.Getenv(name), "false"))
		problems = append(problems, err)
		return on
	}
	require := func(met bool, otherwise string) {
		if !met {
			problems = append(problems, errors.New(otherwise))
		}
	}
	duration := func(name, fallback string, unit time.Duration) time.Duration {
		count, err := strconv.Atoi(cmp.Or(os.Getenv(name), fallback))
		problems = append(problems, err)
		return time.Duration(count) * unit
	}

	_, portErr := strconv.ParseUint(cmp.Or(os.Getenv("port"), "6443"), 10, 16)
	hostname, _ := os.Hostname()
	s := settings{
		controlPlane:  isOn("cp_enable"),
		services:      isOn("svc_enable"),
		interfaceName: os.Getenv("vip_interface"),
		nodeName:      cmp.Or(os.Getenv("vip_nodename"), hostname),
		namespace:     cmp.Or(os.Getenv("cp_namespace"), "kube-system"),
		lease:         cmp.Or(os.Getenv("vip_leasename"), "plndr-cp-lock"),
		metrics:       cmp.Or(os.Getenv("prometheus_server"), metrics),
		arpRate:       max(duration("vip_arpRate", "3000", time.Millisecond), 500*time.Millisecond),
		timing: kube.Timing{
			LeaseDuration: duration("vip_leaseduration", "15", time.Second),
			RenewDeadline: duration("vip_renewdeadline", "10", time.Second),
			RetryPeriod:   duration("vip_retryperiod", "2", time.Second),
		},
	}
	require(isOn("vip_arp"), "no valid kube-vip mode detected")
	require(s.controlPlane || s.services, "no features are enabled")
	require(!s.services || isOn("svc_election"), "svc_enable without svc_election is not implemented by the stand-in")
	// The rule of client-go's leader election, which kube-vip uses.
	t := s.timing
	require(t.RetryPeriod > 0 && t.RenewDeadline > t.RetryPeriod*12/10 && t.LeaseDuration > t.RenewDeadline,
		"want vip_leaseduration > vip_renewdeadline > 1.2 × vip_retryperiod > 0")
	var addressErr error
	if s.controlPlane {
		require(isOn("vip_leaderelection"), "running without vip_leaderelection is not implemented by the stand-in")
		s.address, addressErr = withSubnet(cmp.Or(os.Getenv("address"), os.Getenv("vip_address")), "")
	}
	return s, errors.Join(append(problems, portErr, addressErr)...)
}

// withSubnet takes the length from vip_subnet, where a pair gives IPv4's first and IPv6's second.
func withSubnet(text, ipv6Fallback string) (netip.Prefix, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("address (the stand-in takes no DNS name): %w", err)
	}
	length, second, _ := strings.Cut(cmp.Or(os.Getenv("vip_subnet"), "32,128"), ",")
	if address.Is6() {
		length = cmp.Or(second, ipv6Fallback, length)
	}
	return netip.ParsePrefix(address.String() + "/" + length)
}
