# Calls the reusable deploy workflow. For a self-hosted runner, "org" must be this repository's owner.
name: deploy

on:
  pull_request:
  push:
    branches: [main, master]
  workflow_dispatch:
    inputs:
      confirm:
        description: What a refused run asked you to confirm
        type: string
      unlock:
        description: First clear the locks that a killed run left
        type: boolean

permissions: {}

jobs:
  deploy:
    uses: org/homelab-k8s/.github/workflows/deploy.yml@v1
    permissions:
      contents: read
      pull-requests: write # for the comment
    with:
      confirm: ${{ inputs.confirm }}
      unlock: ${{ inputs.unlock && 'true' || 'false' }}
    secrets:
      SSH_KEY: ${{ secrets.SSH_KEY }}
      STATE_PASSPHRASE: ${{ secrets.STATE_PASSPHRASE }}
      CLUSTER_ENV: ${{ secrets.CLUSTER_ENV }}

  # Credentials cannot pass from one job to the next, so this one gets its own.
  apps:
    needs: deploy
    if: github.event_name != 'pull_request'
    runs-on: self-hosted
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: org/homelab-k8s/connect@v1
        with:
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}
      - run: kubectl get nodes
