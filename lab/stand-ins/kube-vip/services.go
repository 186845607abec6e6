package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/netip"
	"slices"
	"strings"

	"homelab-k8s.lab/stand-ins/kube"
)

const (
	allServices = "/api/v1/services"
	allSlices   = "/apis/discovery.k8s.io/v1/endpointslices"
)

type endpointSlice struct {
	Metadata  kube.Metadata
	Endpoints []struct {
		NodeName   string
		Conditions struct{ Ready bool }
	}
}

// serveServices stands for election for each Service that this node can serve, until the context ends.
func (n node) serveServices(ctx context.Context) {
	// A Service whose addresses change gets a new key, and so starts afresh.
	running := map[string]func(){}
	n.client.Reconcile(ctx, func() error {
		wanted, err := n.servable(ctx)
		if err != nil {
			return err
		}
		for key, stop := range running {
			if _, stays := wanted[key]; !stays {
				stop()
				delete(running, key)
			}
		}
		for key, service := range wanted {
			if running[key] == nil {
				running[key] = n.start(ctx, service)
			}
		}
		return nil
	}, allServices, allSlices)
	for _, stop := range running {
		stop()
	}
}

func addressesOf(service kube.Service) string {
	return cmp.Or(service.Metadata.Annotations[kube.AddressesKey], service.Spec.LoadBalancerIP)
}

func (n node) servable(ctx context.Context) (map[string]kube.Service, error) {
	services, err := kube.List[kube.Service](ctx, n.client, allServices)
	if err != nil {
		return nil, err
	}
	endpoints, err := kube.List[endpointSlice](ctx, n.client, allSlices)
	wanted := map[string]kube.Service{}
	for _, service := range services {
		ours := service.Spec.Type == "LoadBalancer" && service.Metadata.Annotations["kube-vip.io/ignore"] != "true" &&
			slices.Contains([]string{"", "kube-vip.io/kube-vip-class"}, service.Spec.LoadBalancerClass)
		if ours && addressesOf(service) != "" && n.hasEndpoint(service, endpoints) {
			wanted[service.Metadata.UID+addressesOf(service)] = service
		}
	}
	return wanted, err
}

func (n node) hasEndpoint(service kube.Service, all []endpointSlice) bool {
	for _, slice := range all {
		if slice.Metadata.Namespace != service.Metadata.Namespace ||
			slice.Metadata.Labels["kubernetes.io/service-name"] != service.Metadata.Name {
			continue
		}
		for _, endpoint := range slice.Endpoints {
			if endpoint.Conditions.Ready && (service.Spec.ExternalTrafficPolicy != "Local" || endpoint.NodeName == n.nodeName) {
				return true
			}
		}
	}
	return false
}

// start returns a function that ends the candidacy, and waits until the addresses are gone.
func (n node) start(ctx context.Context, service kube.Service) func() {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for again := true; again; again = kube.Pause(ctx, n.timing.RetryPeriod) {
			if err := n.serve(ctx, service); err != nil {
				log.Printf("%s: %v", service.Path(), err)
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

func (n node) serve(ctx context.Context, service kube.Service) error {
	var addresses []netip.Prefix
	var ingress []kube.Object
	for text := range strings.SplitSeq(addressesOf(service), ",") {
		address, err := withSubnet(strings.TrimSpace(text), "128")
		if err != nil {
			return err
		}
		addresses = append(addresses, address)
		ingress = append(ingress, kube.Object{"ip": address.Addr()})
	}
	return n.hold(ctx, service.Metadata.Namespace, "kubevip-"+service.Metadata.Name, addresses, func(ctx context.Context) {
		for again := true; again; again = kube.Pause(ctx, n.timing.RetryPeriod) {
			err := n.publish(ctx, service, ingress)
			if err == nil {
				return
			}
			log.Print(err)
		}
	})
}

func (n node) publish(ctx context.Context, service kube.Service, ingress []kube.Object) error {
	err := n.client.Update(ctx, service.Path(), "", func(o kube.Object) {
		o.At("metadata", "annotations")["kube-vip.io/vipHost"] = n.nodeName
	})
	if err != nil {
		return fmt.Errorf("naming the host: %w", err)
	}
	return n.client.Update(ctx, service.Path(), "/status", func(o kube.Object) {
		o.At("status", "loadBalancer")["ingress"] = ingress
	})
}
