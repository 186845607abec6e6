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
)

// Variables of kube-vip that the stand-in acts on, or that change nothing which the lab can see.
var implemented = strings.Fields(`vip_arp vip_arpRate vip_leaderelection vip_leasename vip_leaseduration
	vip_renewdeadline vip_retryperiod vip_loglevel vip_interface vip_subnet vip_address vip_nodename vip_skipdad
	cp_enable cp_namespace svc_namespace svc_leasename`)

// The rest of kube-vip's variables with these prefixes, and its other modes. They may only be off.
var notImplemented = strings.Fields(`vip_preserve_on_leadership_loss vip_leaseannotations vip_loseleadership
	vip_loseleadership_timeout_seconds vip_interfaceloglobal vip_servicesinterface vip_allow_interface_not_up
	vip_ddns vip_singlenode vip_startleader vip_wireguard vip_routingtable vip_routingtableid vip_routingtabletype
	vip_routingprotocol vip_cleanroutingtable vip_configmap cp_detect svc_enable svc_election
	bgp_enable lb_enable enable_node_labeling k8s_config_file config_file`)

type settings struct {
	address                                            netip.Prefix
	interfaceName, nodeName, namespace, lease, metrics string
	leaseDuration, renewDeadline, retryPeriod, arpRate time.Duration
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
	require := func(name, otherwise string) {
		if on, err := strconv.ParseBool(cmp.Or(os.Getenv(name), "false")); err != nil || !on {
			problems = append(problems, errors.New(otherwise), err)
		}
	}
	duration := func(name, fallback string, unit time.Duration) time.Duration {
		count, err := strconv.Atoi(cmp.Or(os.Getenv(name), fallback))
		problems = append(problems, err)
		return time.Duration(count) * unit
	}

	require("vip_arp", "no valid kube-vip mode detected")
	require("cp_enable", "no features are enabled")
	require("vip_leaderelection", "running without vip_leaderelection is not implemented by the stand-in")
	_, portErr := strconv.ParseUint(cmp.Or(os.Getenv("port"), "6443"), 10, 16)
	address, addressErr := readAddress()
	hostname, _ := os.Hostname()
	s := settings{
		address:       address,
		interfaceName: os.Getenv("vip_interface"),
		nodeName:      cmp.Or(os.Getenv("vip_nodename"), hostname),
		namespace:     cmp.Or(os.Getenv("cp_namespace"), "kube-system"),
		lease:         cmp.Or(os.Getenv("vip_leasename"), "plndr-cp-lock"),
		metrics:       cmp.Or(os.Getenv("prometheus_server"), metrics),
		leaseDuration: duration("vip_leaseduration", "15", time.Second),
		renewDeadline: duration("vip_renewdeadline", "10", time.Second),
		retryPeriod:   duration("vip_retryperiod", "2", time.Second),
		arpRate:       max(duration("vip_arpRate", "3000", time.Millisecond), 500*time.Millisecond),
	}
	// The rule of client-go's leader election, which kube-vip uses.
	if s.retryPeriod <= 0 || s.renewDeadline <= s.retryPeriod*12/10 || s.leaseDuration <= s.renewDeadline {
		problems = append(problems, errors.New("want vip_leaseduration > vip_renewdeadline > 1.2 × vip_retryperiod > 0"))
	}
	return s, errors.Join(append(problems, portErr, addressErr)...)
}

func readAddress() (netip.Prefix, error) {
	address, err := netip.ParseAddr(cmp.Or(os.Getenv("address"), os.Getenv("vip_address")))
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("address (the stand-in takes no DNS name): %w", err)
	}
	// A pair gives the IPv4 length first and the IPv6 length second.
	lengths := strings.Split(cmp.Or(os.Getenv("vip_subnet"), "32,128"), ",")
	length := lengths[0]
	if address.Is6() {
		length = lengths[len(lengths)-1]
	}
	return netip.ParsePrefix(address.String() + "/" + length)
}
