package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A region is one Proxmox cluster, or one host on its own.
type region struct {
	Name        string `yaml:"region"`
	URL         string `yaml:"url"`
	Insecure    bool   `yaml:"insecure"`
	TokenID     string `yaml:"token_id"`
	TokenSecret string `yaml:"token_secret"`
}

type vm struct {
	ID     int `json:"vmid"`
	Name   string
	Node   string
	Status string
	CPUs   int   `json:"maxcpu"`
	Memory int64 `json:"maxmem"`
}

func readRegions(path string) (map[string]region, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var config struct {
		Features map[string]any
		Clusters []region
	}
	decoder := yaml.NewDecoder(file)
	// The original ignores a key that it lacks, such as one for an authority.
	decoder.KnownFields(true)
	if err := decoder.Decode(&config); err != nil {
		return nil, fmt.Errorf("invalid cloud config: %w", err)
	}
	regions := map[string]region{}
	for index, r := range config.Clusters {
		if r.TokenID == "" || r.TokenSecret == "" || r.Name == "" || !strings.HasPrefix(r.URL, "http") {
			return nil, fmt.Errorf("cluster #%d needs url, region, token_id and token_secret", index+1)
		}
		// As in the original, the last entry of a region is the only one used.
		regions[r.Name] = r
	}
	if len(regions) == 0 {
		return nil, errors.New("no clusters found")
	}
	return regions, nil
}

func (r region) vms(ctx context.Context) (vms []vm, err error) {
	err = r.get(ctx, "/cluster/resources?type=vm", &vms)
	return vms, err
}

func (r region) uuidOf(ctx context.Context, v vm) (string, error) {
	var config struct{ Smbios1 string }
	err := r.get(ctx, fmt.Sprintf("/nodes/%s/qemu/%d/config", v.Node, v.ID), &config)
	_, rest, _ := strings.Cut(config.Smbios1, "uuid=")
	uuid, _, _ := strings.Cut(rest, ",")
	return uuid, err
}

// The server's certificate is checked against the system's authorities, which SSL_CERT_FILE can replace.
func (r region) get(ctx context.Context, path string, data any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "PVEAPIToken="+r.TokenID+"="+r.TokenSecret)
	client := http.Client{
		Timeout:   10 * time.Second,
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: r.Insecure}},
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("region %s: %s", r.Name, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(&struct{ Data any }{data})
}
