# yaml-language-server: $schema=../cluster.schema.json
# From an empty OpenStack project to Kubernetes. Credentials come from clouds.yaml; see docs/openstack.md.
cluster-name: seminar
api-vip: 10.20.0.10 # gets a floating IP, which the kubeconfig names
load-balancer-pool: 10.20.0.64/28

control-planes:
  - name: cp # cp-1, cp-2 and cp-3, on different hypervisors where the cloud has room
    count: 3
    openstack: { flavor: m1.medium, image: debian-13 }

workers:
  - name: worker
    count: 2
    openstack: { flavor: m1.large, image: debian-13, volume: 60GiB }

openstack:
  cloud: school
  external-network: ext-net
  subnet: 10.20.0.0/24
  nameservers: [9.9.9.9]
  allow-from: [198.51.100.0/24] # the runner's public address must be in here
  admin-host: { flavor: m1.small, image: debian-13 }
