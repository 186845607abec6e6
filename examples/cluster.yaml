# yaml-language-server: $schema=../cluster.schema.json
# The action and the command line read cluster.yaml from the current folder.
cluster-name: attic
api-vip: 192.0.2.10
api-names: [k8s.home.example]
ssh-user: debian

control-planes:
  - 192.0.2.11
  - cp2=pi@192.0.2.12:2222
  - name: cp3
    address: 192.0.2.13
    interface: enp2s0
    labels: { rack: attic }

workers:
  - 192.0.2.14
  - name: gpu
    address: 192.0.2.15
    taints: ['dedicated=gpu:NoSchedule']
    k3s: { kubelet-arg: [max-pods=200] }

k3s:
  control-planes: { disable: [metrics-server] }
  registries:
    mirrors:
      docker.io: { endpoint: ['https://registry.home.example'] }

backups:
  to: /mnt/nas/backups/attic
  keep: 14

hooks:
  before-join:
    - { run: apt-get update && apt-get install -y qemu-guest-agent, on: workers }
