# Looks for drift, keeps an issue open while there is some, and may repair it. See docs/workflows.md.
name: drift

on:
  workflow_call:
    inputs:
      repair:
        description: true runs up, without consent to any loss, when that would repair something.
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
      drift:
        description: true or false, after the repair if there was one. Empty if it could not look.
        value: ${{ jobs.check.outputs.next != 'repair' && jobs.check.outputs.drift || jobs.repair.outputs.drift }}

permissions: {}

jobs:
  check:
    if: >-
      github.event_name == 'workflow_dispatch' || github.event_name == 'schedule' ||
      (github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch))
    runs-on: ${{ inputs.runner }}
    environment: ${{ inputs.environment }}
    permissions:
      contents: read
      issues: write # for the issue
    outputs:
      drift: ${{ steps.drift.outputs.drift }}
      # A word of its own: GitHub drops an output that holds a secret's value, and that value may be "true".
      next: ${{ inputs.repair == 'true' && steps.drift.outputs.repairable == 'true' && 'repair' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Look for drift
        id: drift
        continue-on-error: true
        uses: $/.github/actions/run
        with:
          command: drift
          github-token: ${{ github.token }}
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}
      - name: Fail unless a repair follows
        if: steps.drift.outcome == 'failure' && !(inputs.repair == 'true' && steps.drift.outputs.repairable == 'true')
        run: exit 1

  repair:
    needs: check
    if: needs.check.outputs.next == 'repair'
    runs-on: ${{ inputs.runner }}
    environment: ${{ inputs.environment }}
    concurrency: { group: homelab-k8s, cancel-in-progress: false, queue: max }
    permissions:
      contents: read
      issues: write # for the issue
    outputs:
      drift: ${{ steps.drift.outputs.drift }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The branch as it is now: a newer commit may have been deployed while this job waited.
          ref: ${{ github.ref }}
      - name: Repair
        uses: $/.github/actions/run
        with:
          command: up
          confirm: '[]' # none, whatever the runner's variables say
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}
      - name: Look again
        id: drift
        uses: $/.github/actions/run
        with:
          command: drift
          github-token: ${{ github.token }}
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}

  # A skipped job would pass for a success. This one keeps off the cluster's runner.
  refuse:
    needs: [check]
    if: ${{ !cancelled() && needs.check.result == 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - run: |
          echo '::error::Refused: drift runs only on schedule, workflow_dispatch and a push to the default branch.'
          exit 1
