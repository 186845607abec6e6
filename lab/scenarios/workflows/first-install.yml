on: workflow_dispatch
jobs:
  up:
    runs-on: self-hosted
    steps:
      # As a GitHub-hosted runner, which starts empty and has only act's cache server to turn to.
      - run: rm -rf "$RUNNER_TOOL_CACHE/homelab-k8s"
      - id: cluster
        uses: org/homelab-k8s@v1
        env:
          RUNNER_ENVIRONMENT: github-hosted
        with:
          control-planes: 10.77.0.13, 10.77.0.12, 10.77.0.11 # the founder is no longer first
          workers: 10.77.0.14
          api-vip: 10.77.0.10
          ssh-user: careful
          ssh-private-key: ${{ secrets.OTHER_KEY }}
          ssh-key-passphrase: ${{ secrets.KEY_PASSPHRASE }}
          sudo-password: ${{ secrets.SUDO_PASSWORD }}
          k3s-token: ${{ secrets.K3S_TOKEN }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - run: |
          kubectl get nodes
          echo "The kubeconfig is $(cat "$KUBECONFIG")"
          cat "$REPORT"
        env:
          REPORT: ${{ steps.cluster.outputs.report-path }}
