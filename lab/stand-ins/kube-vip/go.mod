module homelab-k8s.lab/kube-vip

go 1.24
