// A stand-in for generic-device-plugin: checks its arguments and its way to the kubelet, and advertises nothing.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"path"
	"regexp"
	"strings"
	"syscall"
)

type device struct {
	Name   string
	Groups []struct {
		Count uint
		USB   []struct{ Vendor, Product, Serial string }
		Paths []struct {
			Path, MountPath, Permissions, Type string
			ReadOnly, Optional                 bool
			Limit                              uint
		}
	}
}

var dnsName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

func parseDevice(text string) (d device, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return d, errors.Join(errors.New("the stand-in takes JSON only"), err)
	}
	if !dnsName.MatchString(d.Name) || len(d.Groups) == 0 {
		return d, errors.New("a device needs a name and groups")
	}
	for _, group := range d.Groups {
		if (len(group.Paths) > 0) == (len(group.USB) > 0) {
			return d, errors.New("a group needs either paths or usb")
		}
	}
	return d, nil
}

func main() {
	var devices []device
	flag.Func("device", "a resource to advertise", func(text string) error {
		d, err := parseDevice(text)
		devices = append(devices, d)
		return err
	})
	domain := flag.String("domain", "squat.ai", "the domain of the resources")
	listen := flag.String("listen", ":8080", "where to serve /health")
	folder := flag.String("plugin-directory", "/var/lib/kubelet/device-plugins/", "the folder of the kubelet's socket")
	flag.String("log-level", "info", "without effect")
	flag.Parse()
	if flag.NArg() > 0 || len(devices) == 0 || !dnsName.MatchString(*domain) {
		log.Fatalf("want a valid --domain, at least one --device and no other words, not %q", os.Args[1:])
	}
	if _, err := os.Stat(path.Join(*folder, "kubelet.sock")); err != nil {
		log.Fatal("cannot reach the kubelet: ", err)
	}
	for _, d := range devices {
		log.Printf("generic-device-plugin stand-in: would advertise %s/%s", *domain, d.Name)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	http.HandleFunc("/health", func(http.ResponseWriter, *http.Request) {})
	go func() { log.Fatal(http.ListenAndServe(*listen, nil)) }()
	<-ctx.Done()
}
