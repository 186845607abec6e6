package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"

	"homelab-k8s.lab/stand-ins/kube"
)

const (
	allNodes      = "/api/v1/nodes"
	uninitialized = "node.cloudprovider.kubernetes.io/uninitialized"
	scheme        = "proxmox://"
)

type (
	object    = map[string]any
	condition struct{ Type, Status string }
	node      struct {
		Metadata struct{ Name, ResourceVersion string }
		Spec     struct {
			ProviderID string
			Taints     []object
		}
		Status struct {
			Conditions []condition
			NodeInfo   struct{ MachineID string }
		}
	}
	controller struct {
		client               *kube.Client
		regions              map[string]region
		initializes, removes bool
	}
)

func isUninitialized(taint object) bool { return taint["key"] == uninitialized }

func providerID(r region, v vm) string { return fmt.Sprintf("%s%s/%d", scheme, r.Name, v.ID) }

func (c controller) syncAll(ctx context.Context) error {
	var nodes struct{ Items []node }
	failures := c.client.Call(ctx, http.MethodGet, allNodes, &nodes)
	for _, n := range nodes.Items {
		ready := slices.Contains(n.Status.Conditions, condition{"Ready", "True"})
		switch {
		case c.initializes && slices.ContainsFunc(n.Spec.Taints, isUninitialized):
			failures = errors.Join(failures, c.initialize(ctx, n))
		case c.removes && !ready && strings.HasPrefix(n.Spec.ProviderID, scheme):
			failures = errors.Join(failures, c.removeIfGone(ctx, n))
		}
	}
	return failures
}

// The original takes a VM whose name starts with the Node's and whose SMBIOS UUID is the Node's system UUID.
// The lab's hosts have no DMI table, but as on KVM their machine ID is that UUID.
func (c controller) initialize(ctx context.Context, n node) error {
	// In no fixed order, and one region that fails ends the search: both as in the original.
	for _, r := range c.regions {
		vms, err := r.vms(ctx)
		if err != nil {
			return err
		}
		for _, v := range vms {
			if !strings.HasPrefix(v.Name, n.Metadata.Name) {
				continue
			}
			uuid, err := r.uuidOf(ctx, v)
			if err != nil {
				return err
			}
			if strings.ReplaceAll(uuid, "-", "") == n.Status.NodeInfo.MachineID {
				return c.adopt(ctx, n, r, v)
			}
		}
	}
	return fmt.Errorf("node %s: instance not found", n.Metadata.Name)
}

func (c controller) adopt(ctx context.Context, n node, r region, v vm) error {
	labels := object{"node.kubernetes.io/instance-type": fmt.Sprintf("%dVCPU-%dGB", v.CPUs, v.Memory>>30)}
	for _, domain := range []string{"topology.kubernetes.io", "topology.proxmox.sinextra.dev"} {
		labels[domain+"/region"], labels[domain+"/zone"] = r.Name, v.Node
	}
	log.Printf("initializing node %s as %s", n.Metadata.Name, providerID(r, v))
	return c.client.Call(ctx, http.MethodPatch, allNodes+"/"+n.Metadata.Name, &object{
		"metadata": object{"labels": labels, "resourceVersion": n.Metadata.ResourceVersion},
		"spec":     object{"providerID": providerID(r, v), "taints": slices.DeleteFunc(n.Spec.Taints, isUninitialized)},
	})
}

func (c controller) removeIfGone(ctx context.Context, n node) error {
	name, _, _ := strings.Cut(strings.TrimPrefix(n.Spec.ProviderID, scheme), "/")
	r, known := c.regions[name]
	if !known {
		return fmt.Errorf("node %s: region %s not found", n.Metadata.Name, name)
	}
	vms, err := r.vms(ctx)
	if err != nil || slices.ContainsFunc(vms, func(v vm) bool { return providerID(r, v) == n.Spec.ProviderID }) {
		return err
	}
	log.Printf("deleting node %s, since its VM is gone", n.Metadata.Name)
	return c.client.Call(ctx, http.MethodDelete, allNodes+"/"+n.Metadata.Name, &object{})
}
