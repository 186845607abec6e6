package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

type leaseSpec struct {
	Holder      string `json:"holderIdentity"`
	Seconds     int    `json:"leaseDurationSeconds"`
	AcquireTime string `json:"acquireTime,omitempty"`
	RenewTime   string `json:"renewTime,omitempty"`
	Transitions int    `json:"leaseTransitions"`
}

type lease struct {
	Metadata map[string]any `json:"metadata"`
	Spec     leaseSpec      `json:"spec"`
}

type election struct {
	settings
	client *http.Client
	url    string
	// A lease expires by this node's own clock, counted from when it last saw the lease change.
	seen   leaseSpec
	seenAt time.Time
}

// newElection reaches the API as kube-vip does without a kubeconfig: by the pod's in-cluster configuration.
func newElection(s settings) (*election, error) {
	authority, err := os.ReadFile(serviceAccount + "ca.crt")
	if err != nil {
		return nil, fmt.Errorf("failed to get incluster config: %w", err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	return &election{
		settings: s,
		client:   &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
		url:      "https://" + server + "/apis/coordination.k8s.io/v1/namespaces/" + s.namespace + "/leases",
	}, nil
}

// call sends the lease, unless it only reads, and replaces it with the answer.
func (e *election) call(ctx context.Context, method, path string, l *lease) (status int, err error) {
	var body []byte
	if method != http.MethodGet {
		if body, err = json.Marshal(l); err != nil {
			return 0, err
		}
	}
	token, err := os.ReadFile(serviceAccount + "token")
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, method, e.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Header.Set("Content-Type", "application/json")
	response, err := e.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		return response.StatusCode, fmt.Errorf("%s lease: %s %s", method, response.Status, answer)
	}
	return response.StatusCode, json.Unmarshal(answer, l)
}

// claim takes or renews the lease, and says whether this node holds it.
func (e *election) claim(ctx context.Context) (bool, error) {
	l := lease{Metadata: map[string]any{"name": e.lease}}
	method, path := http.MethodPut, "/"+e.lease
	if status, err := e.call(ctx, http.MethodGet, path, &l); status == http.StatusNotFound {
		method, path = http.MethodPost, ""
	} else if err != nil {
		return false, err
	}
	if l.Spec != e.seen {
		e.seen, e.seenAt = l.Spec, time.Now()
	}
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	if l.Spec.Holder != e.nodeName {
		if l.Spec.Holder != "" && time.Since(e.seenAt) < time.Duration(l.Spec.Seconds)*time.Second {
			return false, nil
		}
		l.Spec.Holder, l.Spec.AcquireTime = e.nodeName, now
		l.Spec.Transitions++
	}
	l.Spec.RenewTime, l.Spec.Seconds = now, int(e.leaseDuration.Seconds())
	_, err := e.call(ctx, method, path, &l)
	return err == nil, err
}

// release lets another node take over without waiting for the lease to expire.
func (e *election) release() error {
	ctx, cancel := context.WithTimeout(context.Background(), e.renewDeadline)
	defer cancel()
	var l lease
	if _, err := e.call(ctx, http.MethodGet, "/"+e.lease, &l); err != nil || l.Spec.Holder != e.nodeName {
		return err
	}
	l.Spec.Holder, l.Spec.Seconds = "", 1
	_, err := e.call(ctx, http.MethodPut, "/"+e.lease, &l)
	return err
}
