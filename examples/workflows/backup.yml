# Writes an encrypted snapshot of the cluster every night.
name: backup

on:
  schedule:
    - cron: 17 3 * * *
  workflow_dispatch:

permissions: {}

jobs:
  backup:
    runs-on: self-hosted
    concurrency: { group: homelab-k8s, cancel-in-progress: false }
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Back up
        uses: org/homelab-k8s@v1
        with:
          command: backup
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
