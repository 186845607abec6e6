on: workflow_dispatch
jobs:
  connect:
    runs-on: self-hosted
    steps:
      - id: cluster
        uses: org/homelab-k8s@v1
        with:
          control-planes: fd77::11
          workers: fd77::12
          api-vip: fd77::10
          ssh-jump: guest@10.77.0.15
          ssh-private-key: ${{ secrets.SSH_KEY }}
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - run: |
          kubectl get nodes
          echo "kubectl: $(command -v kubectl)"
          echo "helm: $(command -v helm) lists $(helm list --all-namespaces --output json)"
          echo "kubeconfig: $KUBECONFIG, mode $(stat -c %a "$KUBECONFIG")"
          echo "server: $(kubectl config view --output 'jsonpath={.clusters[0].cluster.server}')"
          echo "outputs: $ENDPOINT $CHANGED $NODES"
          [ "$CLUSTER_ID" = "$(kubectl get namespace kube-system --output 'jsonpath={.metadata.uid}')" ]
          [ "$OUTPUT" = "$(cat "$KUBECONFIG")" ]
        env:
          OUTPUT: ${{ steps.cluster.outputs.kubeconfig }}
          ENDPOINT: ${{ steps.cluster.outputs.endpoint }}
          CHANGED: ${{ steps.cluster.outputs.changed }}
          CLUSTER_ID: ${{ steps.cluster.outputs.cluster-id }}
          NODES: ${{ steps.cluster.outputs.nodes }}
