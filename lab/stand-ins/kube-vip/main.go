// A stand-in for kube-vip: the control plane's address in ARP mode, held through a Lease.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	if err := manage(ctx); err != nil {
		log.Fatal(err)
	}
}

func manage(ctx context.Context) error {
	if len(os.Args) < 2 || os.Args[1] != "manager" {
		return fmt.Errorf("the stand-in implements only the command \"manager\", not %q", os.Args[1:])
	}
	flags := flag.NewFlagSet("manager", flag.ExitOnError)
	metrics := flags.String("prometheusHTTPServer", ":2112", "where to serve metrics; empty for nowhere")
	if err := flags.Parse(os.Args[2:]); err != nil || flags.NArg() > 0 {
		return fmt.Errorf("unexpected arguments %q", os.Args[2:])
	}
	s, err := readSettings(*metrics)
	if err != nil {
		return err
	}
	link, err := findInterface(s.interfaceName)
	if err != nil {
		return fmt.Errorf("checking interface %q: %w", s.interfaceName, err)
	}
	e, err := newElection(s)
	if err != nil {
		return err
	}
	log.Printf("kube-vip stand-in: %s on %s, lease %s/%s, as %s", s.address, link.Name, s.namespace, s.lease, s.nodeName)
	// As in kube-vip, a metrics port that is taken is no reason to stop.
	if s.metrics != "" {
		go func() { log.Print("prometheus HTTP server: ", http.ListenAndServe(s.metrics, http.NotFoundHandler())) }()
	}

	// A container that was killed leaves the address behind.
	if err := removeAddress(link, s.address); err != nil {
		return fmt.Errorf("removing %s: %w", s.address, err)
	}
	if !claimUntilDone(ctx, e) {
		return nil
	}
	return errors.Join(lead(ctx, e, link), removeAddress(link, s.address), e.release())
}

func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// claimUntilDone returns true once this node holds the lease, and false when the context ends first.
func claimUntilDone(ctx context.Context, e *election) bool {
	for {
		held, err := e.claim(ctx)
		if err != nil {
			log.Print(err)
		}
		if held || !pause(ctx, e.retryPeriod) {
			return held
		}
	}
}

func lead(ctx context.Context, e *election, link *net.Interface) error {
	log.Print("assuming leadership")
	if err := addAddress(link, e.address); err != nil {
		return fmt.Errorf("adding %s: %w", e.address, err)
	}
	leading, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for again := true; again; again = pause(leading, e.arpRate) {
			if err := announce(link, e.address.Addr()); err != nil {
				log.Print("announcing the address: ", err)
			}
		}
	}()
	for pause(ctx, e.retryPeriod) {
		renewal, cancel := context.WithTimeout(ctx, e.renewDeadline)
		renewed := claimUntilDone(renewal, e)
		cancel()
		if !renewed && ctx.Err() == nil {
			return errors.New("lost leadership, restarting kube-vip")
		}
	}
	return nil
}
