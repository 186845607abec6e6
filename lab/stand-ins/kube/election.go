package kube

import (
	"context"
	"errors"
	"log"
	"net/http"
	"time"
)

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

type Timing struct {
	LeaseDuration, RenewDeadline, RetryPeriod time.Duration
}

type Election struct {
	Timing
	Client                      *Client
	Namespace, Lease, Candidate string
	// A lease expires by this node's own clock, counted from when it last saw the lease change.
	seen   leaseSpec
	seenAt time.Time
}

// Lead waits for the lease, and does the work until that fails, the lease is lost or the context ends.
func (e *Election) Lead(ctx context.Context, work func(context.Context) error) error {
	if !e.claimUntilDone(ctx) {
		return nil
	}
	log.Printf("assuming leadership of %s/%s", e.Namespace, e.Lease)
	leading, stop := context.WithCancel(ctx)
	result := make(chan error)
	go func() {
		err := work(leading)
		stop()
		result <- err
	}()
	lost := e.renew(leading)
	stop()
	return errors.Join(lost, <-result, e.release())
}

func (e *Election) renew(ctx context.Context) error {
	for Pause(ctx, e.RetryPeriod) {
		renewal, cancel := context.WithTimeout(ctx, e.RenewDeadline)
		renewed := e.claimUntilDone(renewal)
		cancel()
		if !renewed && ctx.Err() == nil {
			return errors.New("lost leadership")
		}
	}
	return nil
}

// claimUntilDone returns true once this candidate holds the lease, and false when the context ends first.
func (e *Election) claimUntilDone(ctx context.Context) bool {
	for {
		held, err := e.claim(ctx)
		if err != nil {
			log.Print(err)
		}
		if held || !Pause(ctx, e.RetryPeriod) {
			return held
		}
	}
}

func (e *Election) call(ctx context.Context, method, path string, l *lease) error {
	return e.Client.Call(ctx, method, "/apis/coordination.k8s.io/v1/namespaces/"+e.Namespace+"/leases"+path, l)
}

// claim takes or renews the lease, and says whether this candidate holds it.
func (e *Election) claim(ctx context.Context) (bool, error) {
	l := lease{Metadata: map[string]any{"name": e.Lease}}
	method, path := http.MethodPut, "/"+e.Lease
	if err := e.call(ctx, http.MethodGet, path, &l); errors.Is(err, ErrNotFound) {
		method, path = http.MethodPost, ""
	} else if err != nil {
		return false, err
	}
	if l.Spec != e.seen {
		e.seen, e.seenAt = l.Spec, time.Now()
	}
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	if l.Spec.Holder != e.Candidate {
		if l.Spec.Holder != "" && time.Since(e.seenAt) < time.Duration(l.Spec.Seconds)*time.Second {
			return false, nil
		}
		l.Spec.Holder, l.Spec.AcquireTime = e.Candidate, now
		l.Spec.Transitions++
	}
	l.Spec.RenewTime, l.Spec.Seconds = now, int(e.LeaseDuration.Seconds())
	err := e.call(ctx, method, path, &l)
	return err == nil, err
}

// release lets another candidate take over without waiting for the lease to expire.
func (e *Election) release() error {
	ctx, cancel := context.WithTimeout(context.Background(), e.RenewDeadline)
	defer cancel()
	var l lease
	if err := e.call(ctx, http.MethodGet, "/"+e.Lease, &l); err != nil || l.Spec.Holder != e.Candidate {
		return err
	}
	l.Spec.Holder, l.Spec.Seconds = "", 1
	return e.call(ctx, http.MethodPut, "/"+e.Lease, &l)
}
