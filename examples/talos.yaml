# yaml-language-server: $schema=../cluster.schema.json
# Five machines that have booted Talos's ISO and wait in maintenance mode. See docs/talos.md.
cluster-name: rack
distribution: talos
talos-version: v1.12.11
state-backend: s3://homelab-state # holds the only way into the nodes
api-vip: 192.0.2.10

control-planes: [cp-1=192.0.2.11, cp-2=192.0.2.12, cp-3=192.0.2.13]

workers:
  - worker-1=192.0.2.21
  - name: worker-2
    address: 192.0.2.22
    talos:
      first-address: 192.0.2.143 # what DHCP gives it in maintenance mode
      install-disk: { model: Samsung SSD* }

talos:
  kubernetes-version: v1.35.2
  install-disk: /dev/nvme0n1 # is erased
  network: { subnet: 192.0.2.0/24, gateway: 192.0.2.1, nameservers: [192.0.2.1] }
  extensions: [intel-ucode] # those for Longhorn are added
  patches:
    - machine: { sysctls: { fs.inotify.max_user_instances: '8192' } }
  workers:
    patches:
      # Without this, Longhorn gets a folder on the system disk.
      - apiVersion: v1alpha1
        kind: UserVolumeConfig
        name: longhorn
        provisioning: { diskSelector: { match: '!system_disk' }, minSize: 100GiB, grow: true }

longhorn: true
ingress-vip: 192.0.2.49
load-balancer-pool: 192.0.2.50-192.0.2.69
