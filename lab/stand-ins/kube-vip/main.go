// A stand-in for kube-vip: addresses of the control plane and of Services in ARP mode, each held through a Lease.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"homelab-k8s.lab/stand-ins/kube"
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
	client, err := kube.InCluster()
	if err != nil {
		return err
	}
	log.Printf("kube-vip stand-in: on %s, as %s", link.Name, s.nodeName)
	// As in kube-vip, a metrics port that is taken is no reason to stop.
	if s.metrics != "" {
		go func() { log.Print("prometheus HTTP server: ", http.ListenAndServe(s.metrics, http.NotFoundHandler())) }()
	}

	n := node{settings: s, client: client, link: link}
	if !s.controlPlane {
		n.serveServices(ctx)
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	var services sync.WaitGroup
	if s.services {
		services.Add(1)
		go func() {
			defer services.Done()
			n.serveServices(ctx)
		}()
	}
	defer services.Wait()
	defer stop()
	return n.hold(ctx, s.namespace, s.lease, []netip.Prefix{s.address}, func(context.Context) {})
}

type node struct {
	settings
	client *kube.Client
	link   *net.Interface
}

// hold keeps the addresses on this node for as long as it has the lease, and calls `held` once they are there.
func (n node) hold(ctx context.Context, namespace, lease string, addresses []netip.Prefix, held func(context.Context)) error {
	each := func(change func(*net.Interface, netip.Prefix) error) (err error) {
		for _, address := range addresses {
			if problem := change(n.link, address); problem != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", address, problem))
			}
		}
		return err
	}
	// A container that was killed leaves its addresses behind.
	if err := each(removeAddress); err != nil {
		return err
	}
	election := kube.Election{Timing: n.timing, Client: n.client, Namespace: namespace, Lease: lease, Candidate: n.nodeName}
	return election.Lead(ctx, func(ctx context.Context) error {
		if err := each(addAddress); err != nil {
			return errors.Join(err, each(removeAddress))
		}
		go held(ctx)
		for again := true; again; again = kube.Pause(ctx, n.arpRate) {
			if err := each(announce); err != nil {
				log.Print("announcing ", err)
			}
		}
		return each(removeAddress)
	})
}
