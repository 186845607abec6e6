# The whole home set-up: 3+2 nodes, NFS, Longhorn, certificates, and Traefik on an address of its own.
name: cluster

on:
  workflow_dispatch:
    inputs:
      confirm:
        description: What a refused run asked you to confirm
  push:
    branches: [main]

permissions: {}

concurrency: cluster

jobs:
  up:
    runs-on: self-hosted
    permissions:
      contents: read
    steps:
      # Without a checkout, the runner may still hold the cluster.yaml of an earlier job.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: org/homelab-k8s@v1
        with:
          control-planes: 192.0.2.11, 192.0.2.12, 192.0.2.13
          workers: 192.0.2.14, 192.0.2.15
          api-vip: 192.0.2.10
          longhorn: true
          nfs: 192.0.2.5:/mnt/tank/k8s
          letsencrypt-email: me@example.org # give your own: Let's Encrypt refuses example.org
          cloudflare-api-token: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          ingress-vip: 192.0.2.49
          load-balancer-pool: 192.0.2.50-192.0.2.99
          confirm: ${{ inputs.confirm }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - run: kubectl get storageclasses,clusterissuers,services --all-namespaces
