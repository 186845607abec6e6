# Calls the reusable rebuild workflow. For a self-hosted runner, "org" must be this repository's owner.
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
    uses: org/homelab-k8s/.github/workflows/rebuild.yml@v1
    permissions:
      contents: read
    with:
      nodes: ${{ inputs.nodes }}
      confirm: ${{ inputs.confirm }}
      backup: ${{ inputs.backup }}
    secrets:
      SSH_KEY: ${{ secrets.SSH_KEY }}
      STATE_PASSPHRASE: ${{ secrets.STATE_PASSPHRASE }}
      CLUSTER_ENV: ${{ secrets.CLUSTER_ENV }}
