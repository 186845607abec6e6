package kube

import (
	"context"
	"net/http"
)

// AddressesKey is the annotation through which the cloud provider, or a user, tells kube-vip a Service's addresses.
const AddressesKey = "kube-vip.io/loadbalancerIPs"

type Metadata struct {
	Name, Namespace, UID, ResourceVersion, DeletionTimestamp string
	Labels, Annotations                                      map[string]string
	Finalizers                                               []string
}

type Service struct {
	Metadata Metadata
	Spec     struct {
		Type, LoadBalancerIP, LoadBalancerClass, ExternalTrafficPolicy, IPFamilyPolicy string
		IPFamilies                                                                     []string
	}
}

func (s Service) Path() string {
	return "/api/v1/namespaces/" + s.Metadata.Namespace + "/services/" + s.Metadata.Name
}

func List[T any](ctx context.Context, c *Client, collection string) ([]T, error) {
	var list struct{ Items []T }
	err := c.Call(ctx, http.MethodGet, collection, &list)
	return list.Items, err
}

type Object map[string]any

// At returns the object under these keys, and makes it if need be.
func (o Object) At(keys ...string) Object {
	for _, key := range keys {
		if o[key] == nil {
			o[key] = map[string]any{}
		}
		o = o[key].(map[string]any)
	}
	return o
}

// Update reads and replaces, because the originals have the right to update and not to patch.
func (c *Client) Update(ctx context.Context, path, subresource string, change func(Object)) error {
	var object Object
	if err := c.Call(ctx, http.MethodGet, path, &object); err != nil {
		return err
	}
	change(object)
	return c.Call(ctx, http.MethodPut, path+subresource, &object)
}
