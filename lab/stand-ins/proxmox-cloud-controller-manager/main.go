// A stand-in for Proxmox's cloud controller manager: ties each Node to its VM.
package main

import (
	"context"
	"flag"
	"log"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"homelab-k8s.lab/stand-ins/kube"
)

func main() {
	configFile := flag.String("cloud-config", "", "the file that lists the regions")
	controllers := flag.String("controllers", "", "cloud-node, cloud-node-lifecycle or both")
	flag.Parse()
	// Read once, as in the original: a changed Secret needs a new pod.
	regions, err := readRegions(*configFile)
	if err != nil {
		log.Fatal(err)
	}
	client, err := kube.InCluster()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()

	enabled := strings.Split(*controllers, ",")
	c := controller{
		client:      client,
		regions:     regions,
		initializes: slices.Contains(enabled, "cloud-node"),
		removes:     slices.Contains(enabled, "cloud-node-lifecycle"),
	}
	// A VM can vanish without any change in Kubernetes, so there is nothing to watch.
	for again := true; again; again = kube.Pause(ctx, 2*time.Second) {
		if err := c.syncAll(ctx); err != nil {
			log.Print(err)
		}
	}
}
