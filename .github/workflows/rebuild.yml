# Takes a backup where one can be taken, then wipes nodes and joins them again. See docs/workflows.md.
name: rebuild

on:
  workflow_call:
    inputs:
      nodes:
        description: The nodes to wipe, by name or address, or all.
        type: string
        required: true
      confirm:
        description: Their names once more; for all, the cluster's name.
        type: string
        required: true
      backup:
        description: false goes on without a backup.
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
      cluster-id:
        description: The UID of the kube-system namespace.
        value: ${{ jobs.rebuild.outputs.cluster-id }}

permissions: {}

jobs:
  rebuild:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ${{ inputs.runner }}
    environment: ${{ inputs.environment }}
    concurrency: { group: homelab-k8s, cancel-in-progress: false, queue: max }
    permissions:
      contents: read
    outputs:
      cluster-id: ${{ steps.rebuild.outputs.cluster-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Back up
        id: backup
        if: inputs.backup != 'false'
        continue-on-error: true
        uses: $/.github/actions/run
        with:
          command: backup
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}
      # A cluster that is down has no backup to give. One that has, and whose backup failed, is not wiped.
      - name: Stop if a backup was begun and failed
        if: steps.backup.outcome == 'failure'
        env:
          REPORT: ${{ steps.backup.outputs.report-path }}
        run: |
          if [ ! -f "$REPORT" ] || grep -Eq '"verb": *"backup"' "$REPORT"; then
            echo '::error::The backup failed, so nothing is rebuilt. To go on without one, set backup to false.'
            exit 1
          fi
          echo '::warning::No backup can be taken of the cluster as it is. Going on without one.'
      - name: Rebuild
        id: rebuild
        uses: $/.github/actions/run
        with:
          command: rebuild
          nodes: ${{ inputs.nodes }}
          confirm: ${{ inputs.confirm || '[]' }}
          settings: ${{ toJSON(inputs) }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
          variables: ${{ secrets.CLUSTER_ENV }}

  # A skipped job would pass for a success. This one keeps off the cluster's runner.
  refuse:
    needs: [rebuild]
    if: ${{ !cancelled() && needs.rebuild.result == 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - run: |
          echo '::error::Refused: rebuild runs only on workflow_dispatch.'
          exit 1
