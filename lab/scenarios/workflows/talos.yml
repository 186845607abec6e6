on: workflow_dispatch
jobs:
  up:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - id: cluster
        uses: org/homelab-k8s@v1
        with:
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - run: |
          [ "$OUTPUT" = "$(cat "$TALOSCONFIG")" ] && [ "$OUTPUT_PATH" = "$TALOSCONFIG" ]
          echo "talosconfig: $OUTPUT"
        env:
          OUTPUT: ${{ steps.cluster.outputs.talosconfig }}
          OUTPUT_PATH: ${{ steps.cluster.outputs.talosconfig-path }}
  later:
    needs: up
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: org/homelab-k8s/connect@v1
        with:
          state-passphrase: ${{ secrets.STATE_PASSPHRASE }}
      - run: |
          echo "talosctl: $(command -v talosctl), with $TALOSCONFIG, mode $(stat -c %a "$TALOSCONFIG")"
          talosctl get addresses
