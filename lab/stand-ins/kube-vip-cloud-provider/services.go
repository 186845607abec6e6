package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"homelab-k8s.lab/stand-ins/kube"
)

const (
	allServices = "/api/v1/services"
	// Every cloud provider sets this, so a Service that outlives its provider cannot be deleted.
	finalizer = "service.kubernetes.io/load-balancer-cleanup"
)

type provider struct {
	client    *kube.Client
	configMap string
}

func (p provider) syncAll(ctx context.Context) error {
	services, err := kube.List[kube.Service](ctx, p.client, allServices)
	for _, service := range services {
		if problem := p.sync(ctx, service); problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", service.Path(), problem))
		}
	}
	return err
}

func (p provider) sync(ctx context.Context, service kube.Service) error {
	meta, spec := service.Metadata, service.Spec
	ours := spec.Type == "LoadBalancer" && spec.LoadBalancerClass == "" && meta.DeletionTimestamp == ""
	if ours != slices.Contains(meta.Finalizers, finalizer) {
		return p.setFinalizer(ctx, service, ours)
	}
	update := func(change func(kube.Object)) error { return p.client.Update(ctx, service.Path(), "", change) }
	label := func(o kube.Object) { o.At("metadata", "labels")["implementation"] = "kube-vip" }
	annotated := meta.Annotations[kube.AddressesKey] != ""
	switch {
	case !ours, annotated && (spec.LoadBalancerIP != "" || meta.Labels["implementation"] == "kube-vip"):
		return nil
	case annotated:
		return update(label)
	case spec.LoadBalancerIP != "":
		// As in the original, this Service gets no label, and so its address does not count as taken.
		return update(func(o kube.Object) { o.At("metadata", "annotations")[kube.AddressesKey] = spec.LoadBalancerIP })
	}
	addresses, err := p.allocate(ctx, service)
	if err != nil {
		return err
	}
	return update(func(o kube.Object) {
		label(o)
		o.At("metadata", "annotations")[kube.AddressesKey] = strings.Join(addresses, ",")
		o.At("spec")["loadBalancerIP"] = addresses[0]
	})
}

func (p provider) setFinalizer(ctx context.Context, service kube.Service, wanted bool) error {
	finalizers := slices.DeleteFunc(service.Metadata.Finalizers, func(name string) bool { return name == finalizer })
	if wanted {
		finalizers = append(finalizers, finalizer)
	}
	patch := kube.Object{"metadata": kube.Object{"finalizers": finalizers, "resourceVersion": service.Metadata.ResourceVersion}}
	return p.client.Call(ctx, http.MethodPatch, service.Path()+"/status", &patch)
}

func (p provider) allocate(ctx context.Context, service kube.Service) ([]string, error) {
	var config struct{ Data map[string]string }
	if err := p.client.Call(ctx, http.MethodGet, p.configMap, &config); err != nil {
		return nil, err
	}
	pool, err := findPool(config.Data, service.Metadata.Namespace)
	if err != nil {
		return nil, err
	}
	others, err := kube.List[kube.Service](ctx, p.client, allServices+"?labelSelector=implementation%3Dkube-vip")
	if err != nil {
		return nil, err
	}
	var taken, addresses []string
	for _, other := range others {
		taken = append(taken, strings.Split(other.Metadata.Annotations[kube.AddressesKey], ",")...)
	}
	for _, family := range service.Spec.IPFamilies {
		if address, found := pool.firstFree(family == "IPv6", taken); found {
			addresses = append(addresses, address)
		} else if service.Spec.IPFamilyPolicy == "RequireDualStack" {
			return nil, fmt.Errorf("no %s address is free", family)
		}
	}
	if len(addresses) == 0 {
		return nil, errors.New("no address is free")
	}
	return addresses, nil
}
