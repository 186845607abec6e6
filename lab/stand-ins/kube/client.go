// Package kube is as much of a Kubernetes client as the stand-ins in pods need.
package kube

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"time"
)

const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

var ErrNotFound = errors.New("not found")

type Client struct {
	http *http.Client
	url  string
}

// InCluster reaches the API with the pod's service account.
func InCluster() (*Client, error) {
	authority, err := os.ReadFile(serviceAccount + "ca.crt")
	if err != nil {
		return nil, fmt.Errorf("failed to get incluster config: %w", err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return &Client{
		http: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
		url:  "https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")),
	}, nil
}

func (c *Client) open(ctx context.Context, method, target string, body []byte) (io.ReadCloser, error) {
	token, err := os.ReadFile(serviceAccount + "token")
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))
	// The API server names the manager of a field after this.
	request.Header.Set("User-Agent", path.Base(os.Args[0]))
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < 300 {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s %s: %w", method, target, ErrNotFound)
	}
	answer, _ := io.ReadAll(response.Body)
	return nil, fmt.Errorf("%s %s: %s %s", method, target, response.Status, answer)
}

// Call sends the object, unless it only reads, and fills it with the answer.
func (c *Client) Call(ctx context.Context, method, target string, object any) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var body []byte
	if method != http.MethodGet {
		if body, err = json.Marshal(object); err != nil {
			return err
		}
	}
	answer, err := c.open(ctx, method, target, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	return json.NewDecoder(answer).Decode(object)
}

// Pause returns false when the context ends first.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Reconcile runs the step whenever one of the collections changes, and again after a failure, until the context ends.
func (c *Client) Reconcile(ctx context.Context, step func() error, collections ...string) {
	changed := make(chan struct{}, 1)
	notify := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for _, collection := range collections {
		go c.watch(ctx, collection, notify)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			if err := step(); err != nil {
				log.Print(err)
				time.AfterFunc(3*time.Second, notify)
			}
			Pause(ctx, 200*time.Millisecond)
		}
	}
}

func (c *Client) watch(ctx context.Context, collection string, notify func()) {
	for again := true; again; again = Pause(ctx, time.Second) {
		// A server that loses its power does not end the stream.
		limited, cancel := context.WithTimeout(ctx, 30*time.Second)
		if events, err := c.open(limited, http.MethodGet, collection+"?watch=true", nil); err != nil {
			log.Print(err)
		} else {
			for lines := bufio.NewReader(events); err == nil; _, err = lines.ReadBytes('\n') {
				notify()
			}
			events.Close()
		}
		cancel()
	}
}
