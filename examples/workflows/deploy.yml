# Previews a pull request, and makes the cluster match cluster.yaml on the default branch or by hand.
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
  preview:
    # Never for a fork.
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Preview
        uses: org/homelab-k8s@v1
        with:
          command: preview
          github-token: ${{ github.token }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}

  up:
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch))
    runs-on: self-hosted
    concurrency: { group: homelab-k8s, cancel-in-progress: false }
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Unlock
        if: inputs.unlock
        uses: org/homelab-k8s@v1
        with:
          command: unlock
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - name: Up
        uses: org/homelab-k8s@v1
        with:
          command: up
          confirm: ${{ inputs.confirm || '[]' }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
