// A stand-in for kube-vip's cloud provider: gives each LoadBalancer Service an address from a pool.
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"homelab-k8s.lab/stand-ins/kube"
)

func main() {
	lease := flag.String("leader-elect-resource-name", "cloud-controller-manager", "the Lease in kube-system")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected arguments %q", flag.Args())
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "KUBEVIP_") && !slices.Contains([]string{"KUBEVIP_NAMESPACE", "KUBEVIP_CONFIG_MAP"}, name) {
			log.Fatalf("%s is not implemented by the stand-in", name)
		}
	}
	client, err := kube.InCluster()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()

	p := provider{client, "/api/v1/namespaces/" + cmp.Or(os.Getenv("KUBEVIP_NAMESPACE"), "kube-system") +
		"/configmaps/" + cmp.Or(os.Getenv("KUBEVIP_CONFIG_MAP"), "kubevip")}
	hostname, _ := os.Hostname()
	election := kube.Election{
		Timing: kube.Timing{LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second},
		Client: client, Namespace: "kube-system", Lease: *lease, Candidate: hostname,
	}
	err = election.Lead(ctx, func(ctx context.Context) error {
		client.Reconcile(ctx, func() error { return p.syncAll(ctx) }, allServices)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
