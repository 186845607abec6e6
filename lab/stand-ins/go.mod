module homelab-k8s.lab/stand-ins

go 1.24
