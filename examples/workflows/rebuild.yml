# Takes a backup where one can be taken, then wipes nodes and joins them again.
name: rebuild

on:
  workflow_dispatch:
    inputs:
      nodes:
        description: The nodes to wipe, by name or address, or all
        type: string
        required: true
      confirm:
        description: Their names once more; for all, the cluster's name
        type: string
        required: true
      backup:
        description: Take a backup first, where one can be taken
        type: choice
        options: ['true', 'false']
        default: 'true'

permissions: {}

jobs:
  rebuild:
    runs-on: self-hosted
    concurrency: { group: homelab-k8s, cancel-in-progress: false }
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Back up
        id: backup
        if: inputs.backup != 'false'
        continue-on-error: true
        uses: org/homelab-k8s@v1
        with:
          command: backup
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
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
        uses: org/homelab-k8s@v1
        with:
          command: rebuild
          nodes: ${{ inputs.nodes }}
          confirm: ${{ inputs.confirm || '[]' }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
