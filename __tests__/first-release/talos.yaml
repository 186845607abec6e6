distribution: talos
talos-version: v1.12.6
control-planes: [cp1=192.0.2.11, cp2=192.0.2.12, cp3=192.0.2.13]
workers:
  - { name: w1, address: 192.0.2.21, talos: { install-disk: { model: Samsung SSD* } } }
api-vip: 192.0.2.10
talos:
  kubernetes-version: v1.35.2
  install-disk: /dev/nvme0n1
  network: { subnet: 192.0.2.0/24, gateway: 192.0.2.1, nameservers: [192.0.2.1] }
  extensions: [intel-ucode]
  patches:
    - machine: { sysctls: { fs.inotify.max_user_instances: '8192' } }
longhorn: true
cni: cilium
ingress-vip: 192.0.2.49
load-balancer-pool: 192.0.2.50-192.0.2.69
