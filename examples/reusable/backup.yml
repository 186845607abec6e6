# Calls the reusable backup workflow. For a self-hosted runner, "org" must be this repository's owner.
name: backup

on:
  schedule:
    - cron: 17 3 * * *
  workflow_dispatch:

permissions: {}

jobs:
  backup:
    uses: org/homelab-k8s/.github/workflows/backup.yml@v1
    permissions:
      contents: read
    secrets:
      SSH_KEY: ${{ secrets.SSH_KEY }}
      STATE_PASSPHRASE: ${{ secrets.STATE_PASSPHRASE }}
      CLUSTER_ENV: ${{ secrets.CLUSTER_ENV }}
