# Previews a pull request, and runs `up` on the default branch or by hand. See docs/workflows.md.
name: deploy

on:
  workflow_call:
    inputs:
      confirm:
        description: The names of what may be lost. It counts only in a run that was started by hand.
        type: string
      unlock:
        description: true first clears the locks that a killed run left. It counts only in a run that was started by hand.
        type: string
      runner:
        description: The label of the runner.
        type: string
        default: self-hosted
      environment:
        description: The GitHub environment of the jobs.
        type: string
      config:
        description: 'The settings file. Default: cluster.yaml, when there is one.'
        type: string
      # generated: the action's settings, each of which overrides its key in the file
      cluster-name: { type: string }
      control-planes: { type: string }
      workers: { type: string }
      api-vip: { type: string }
      distribution: { type: string }
      k3s-version: { type: string }
      talos-version: { type: string }
      cni: { type: string }
      longhorn: { type: string }
      nfs: { type: string }
      cert-manager: { type: string }
      letsencrypt-email: { type: string }
      ingress-vip: { type: string }
      load-balancer-pool: { type: string }
      ssh-user: { type: string }
      ssh-jump: { type: string }
      ssh-known-hosts: { type: string }
      state-backend: { type: string }
      mirror: { type: string }
      timeout: { type: string }
      fail-on-drift: { type: string }
      # end
    secrets:
      SSH_KEY:
        description: The text of the SSH key. Talos needs none.
      STATE_PASSPHRASE:
        description: Encrypts the secrets in state, and backups.
      CLUSTER_ENV:
        description: Lines of NAME=value, which become masked variables of the action.
    outputs:
      changed:
        description: true if up changed a node or the cluster, else false. Empty after a preview.
        value: ${{ jobs.up.outputs.changed }}
      cluster-id:
        description: The UID of the kube-system namespace.
        value: ${{ jobs.up.outputs.cluster-id }}

permissions: {}

jobs:
  preview:
    if: >-
      (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository) ||
      (github.event_name == 'push' && github.ref != format('refs/heads/{0}', github.event.repository.default_branch))
    runs-on: ${{ inputs.runner }}
    environment: ${{ inputs.environment }}
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Preview
        uses: $/.github/actions/run
        with:
          command: preview
          github-token: ${{ github.token }}
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}

  up:
    if: >-
      github.event_name == 'workflow_dispatch' || github.event_name == 'schedule' ||
      (github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch))
    runs-on: ${{ inputs.runner }}
    environment: ${{ inputs.environment }}
    concurrency: { group: homelab-k8s, cancel-in-progress: false, queue: max }
    permissions:
      contents: read
    outputs:
      changed: ${{ steps.up.outputs.changed }}
      cluster-id: ${{ steps.up.outputs.cluster-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Unlock
        if: github.event_name == 'workflow_dispatch' && inputs.unlock == 'true'
        uses: $/.github/actions/run
        with:
          command: unlock
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}
      - name: Up
        id: up
        uses: $/.github/actions/run
        with:
          command: up
          confirm: ${{ github.event_name == 'workflow_dispatch' && inputs.confirm || '[]' }}
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}

  # A skipped job would pass for a success. This one keeps off the cluster's runner.
  refuse:
    needs: [preview, up]
    if: ${{ !cancelled() && needs.preview.result == 'skipped' && needs.up.result == 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - run: |
          echo '::error::Refused: deploy runs on push, schedule, workflow_dispatch and pull_request, and never for a fork.'
          exit 1
