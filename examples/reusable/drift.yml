# Calls the reusable drift workflow. For a self-hosted runner, "org" must be this repository's owner.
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
  drift:
    uses: org/homelab-k8s/.github/workflows/drift.yml@v1
    permissions:
      contents: read
      issues: write # for the issue
    with:
      repair: ${{ inputs.repair || vars.REPAIR_DRIFT }}
    secrets:
      SSH_KEY: ${{ secrets.SSH_KEY }}
      STATE_PASSPHRASE: ${{ secrets.STATE_PASSPHRASE }}
      CLUSTER_ENV: ${{ secrets.CLUSTER_ENV }}
