# yaml-language-server: $schema=../cluster.schema.json
# From an empty Proxmox cluster to Kubernetes. docs/proxmox.md shows how to make the tokens.
# The tool's own token is the input proxmox-api-token.
cluster-name: attic
api-vip: 192.0.2.10
ssh-user: debian

control-planes:
  - name: cp # cp-1, cp-2 and cp-3, one on each host
    count: 3
    address: 192.0.2.11
    proxmox: { vm-id: 201 }

workers:
  - name: worker
    count: 2
    address: 192.0.2.21
    proxmox: { host: [pve2, pve3], vm-id: 211, cores: 4, memory: 8GiB, disk: 60GiB }

proxmox:
  hosts:
    # PVE_CA holds /etc/pve/pve-root-ca.pem; { file: pve-root-ca.pem } works too.
    pve1: { url: 'https://192.0.2.2:8006', ca: { env: PVE_CA }, region: home }
    pve2: { url: 'https://192.0.2.3:8006', ca: { env: PVE_CA }, region: home }
    pve3: { url: 'https://192.0.2.4:8006', ca: { env: PVE_CA }, region: home }
  defaults:
    image:
      url: https://cloud.debian.org/images/cloud/trixie/latest/debian-13-genericcloud-amd64.qcow2
      sha512: { env: IMAGE_SHA512 } # or write it here, from the SHA512SUMS beside the image
    storage: local-lvm
    subnet: 192.0.2.0/24
    gateway: 192.0.2.1
    nameservers: [192.0.2.1]
  cloud-controller: { token: { env: PVE_CCM_TOKEN } }
  csi: { token: { env: PVE_CSI_TOKEN }, storage: local-lvm }
