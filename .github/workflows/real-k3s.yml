# What the lab cannot: real k3s, real charts and images, upstream's servers, real volumes and a real runner.
# The runner is the cluster's one node.
name: real k3s

on:
  schedule:
    - cron: 43 5 * * 1
  workflow_dispatch:

permissions: {}

jobs:
  cluster:
    runs-on: ubuntu-24.04 # the runner is the node, so its system must not change unseen
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      HOMELAB_K8S_CONFIG: .github/real-k3s/cluster.yaml
      HOMELAB_K8S_STATE_PASSPHRASE: lasts-as-long-as-this-job
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: .github/real-k3s/prepare-host.sh

      - name: Build the cluster
        uses: ./
      - name: Write to a volume of each kind
        run: |
          kubectl apply --filename .github/real-k3s/volumes.yaml
          kubectl wait --for condition=Complete --timeout 10m job/write
      - name: Reach Traefik on its own address
        run: test "$(curl --silent --retry 10 --retry-all-errors --max-time 10 --output /dev/null --write-out '%{http_code}' http://192.0.2.49)" = 404

      - name: Run up again
        id: again
        uses: ./
      - name: Fail if that changed something
        if: steps.again.outputs.changed != 'false'
        run: exit 1
      - name: Find no drift
        uses: ./
        with:
          command: drift

      - name: Back up
        uses: ./
        with:
          command: backup
      - run: kubectl create configmap after-the-backup
      - name: Restore
        uses: ./
        with:
          command: restore
          snapshot: latest
          confirm: homelab
      - name: Connect, through the action's name for itself
        uses: ./connect
      - name: Find the cluster as it was at the backup
        run: |
          kubectl get job/write
          test -z "$(kubectl get configmap after-the-backup --ignore-not-found)"

      - name: Show what went wrong
        if: failure()
        run: |
          sudo journalctl --unit k3s --lines 200 --no-pager
          sudo k3s kubectl get pods,persistentvolumeclaims,events --all-namespaces
