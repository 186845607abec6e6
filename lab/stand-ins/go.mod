module homelab-k8s.lab/stand-ins

go 1.24

require go.yaml.in/yaml/v3 v3.0.4
