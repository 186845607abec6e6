# Looks for drift every night, and keeps an issue open while there is some.
# To have it repaired every night too: gh variable set REPAIR_DRIFT --body true
name: drift

on:
  schedule:
    - cron: 17 4 * * *
  workflow_dispatch:
    inputs:
      repair:
        description: Repair what needs no consent
        type: choice
        options: ['false', 'true']
        default: 'false'

permissions: {}

jobs:
  check:
    runs-on: self-hosted
    permissions:
      contents: read
      issues: write # for the issue
    env:
      REPAIR: ${{ inputs.repair || vars.REPAIR_DRIFT }}
    outputs:
      # A word of its own: GitHub drops an output that holds a secret's value, and that value may be "true".
      next: ${{ env.REPAIR == 'true' && steps.drift.outputs.repairable == 'true' && 'repair' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Look for drift
        id: drift
        continue-on-error: true
        uses: org/homelab-k8s@v1
        with:
          command: drift
          github-token: ${{ github.token }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - name: Fail unless a repair follows
        if: steps.drift.outcome == 'failure' && !(env.REPAIR == 'true' && steps.drift.outputs.repairable == 'true')
        run: exit 1

  repair:
    needs: check
    if: needs.check.outputs.next == 'repair'
    runs-on: self-hosted
    concurrency: { group: homelab-k8s, cancel-in-progress: false }
    permissions:
      contents: read
      issues: write # for the issue
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The branch as it is now: a newer commit may have been deployed while this job waited.
          ref: ${{ github.ref }}
      - name: Repair
        uses: org/homelab-k8s@v1
        with:
          command: up
          confirm: '[]' # none, whatever the runner's variables say
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - name: Look again
        uses: org/homelab-k8s@v1
        with:
          command: drift
          github-token: ${{ github.token }}
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
