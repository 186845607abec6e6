# yaml-language-server: $schema=../../cluster.schema.json
control-planes: [runner=192.0.2.11]
api-vip: 192.0.2.10
ssh-user: homelab
ssh-private-key: { file: ~/.ssh/real-k3s }

longhorn: true
nfs: 192.0.2.11:/srv/share
cert-manager: true
ingress-vip: 192.0.2.49
load-balancer-pool: 192.0.2.50-192.0.2.59
