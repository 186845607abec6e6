# yaml-language-server: $schema=../cluster.schema.json
# From an empty Proxmox host to Talos. See docs/talos.md, and docs/proxmox.md for the tokens.
# The tool's own token is the input proxmox-api-token.
cluster-name: attic
distribution: talos
talos-version: v1.12.11
state-backend: s3://homelab-state # holds the only way into the nodes
api-vip: 192.0.2.10

control-planes:
  - { name: cp, count: 3, address: 192.0.2.11 }

workers:
  - name: worker
    count: 2
    address: dhcp
    proxmox: { cores: 4, memory: 8GiB, disk: 60GiB }

cni: cilium
cilium: { replace-kube-proxy: true, hubble: true }

proxmox:
  hosts:
    # PVE_CA holds /etc/pve/pve-root-ca.pem; { file: pve-root-ca.pem } works too.
    pve: { url: 'https://192.0.2.2:8006', ca: { env: PVE_CA } }
  defaults:
    subnet: 192.0.2.0/24
    gateway: 192.0.2.1
    nameservers: [192.0.2.1]
  cloud-controller: { token: { env: PVE_CCM_TOKEN } }
  csi: { token: { env: PVE_CSI_TOKEN } }
