# shellcheck shell=sh
# The original cannot register on a Node that lacks a region or a zone.
has_topology='topology.kubernetes.io/region,topology.kubernetes.io/zone'
until kubectl get nodes --selector "$has_topology" --output name | grep -qx "node/$NODE_NAME"; do
  echo "failed to get region or zone for node $NODE_NAME"
  sleep 2
done
touch /tmp/started
exec sleep 2147483647
