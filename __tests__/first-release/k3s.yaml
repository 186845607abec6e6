control-planes:
  - cp1=192.0.2.11
  - cp2=pi@192.0.2.12:2222
  - { name: cp3, address: 192.0.2.13, interface: enp2s0, labels: { rack: attic } }
workers:
  - { name: gpu, address: 192.0.2.15, taints: ['dedicated=gpu:NoSchedule'], k3s: { kubelet-arg: [max-pods=200] } }
api-vip: 192.0.2.10
api-names: [k8s.home.example]
k3s-version: v1.34.3+k3s1
k3s:
  config: { write-kubeconfig-mode: 0640 }
  control-planes: { disable: [metrics-server, local-storage] }
  registries:
    mirrors:
      docker.io: { endpoint: ['https://registry.home.example'] }
    configs:
      registry.home.example: { tls: { insecure_skip_verify: true } }
backups:
  to: s3://backups/attic
  keep: 7
  s3: { endpoint: nas.home.example:9000, access-key: { env: TOKEN }, secret-key: { env: TOKEN } }
ingress-vip: 192.0.2.49
load-balancer-pool: 192.0.2.50-192.0.2.69
longhorn: true
nfs: nas.home.example:/tank/k8s
letsencrypt-email: me@example.org
cloudflare-api-token: { env: TOKEN }
tun-device: true
flux: { url: https://example.org/me/apps.git, path: clusters/home, token: { env: TOKEN } }
secrets: [{ name: sops-age, namespace: flux-system, data: { age.agekey: { env: TOKEN } } }]
charts:
  - name: app
    chart: oci://example.org/app
    version: 1.0.0
    values: { replicas: 2, enabled: true, image: { tag: '1.10' }, password: { env: TOKEN }, hosts: [a, b] }
