#!/bin/sh
# dispatch.sh VERSION CALLED-AS ARGUMENT…
# The released k3s file execs this script, so an upgrade can replace that file while the service runs.
version=$1 called_as=$2
shift 2
case $called_as in kubectl | ctr | crictl) set -- "$called_as" "$@" ;; esac
command=${1:-}
[ $# -eq 0 ] || shift

case $command in
-v | --version)
  printf 'k3s version %s (00000000)\ngo version go1.24.0\n' "$version"
  ;;
server | agent)
  exec /opt/lab/node/bin/node /opt/lab/k3s/main.cjs "$version" "$command" "$@"
  ;;
kubectl)
  if [ -z "${KUBECONFIG:-}" ] && [ -e /etc/rancher/k3s/k3s.yaml ]; then export KUBECONFIG=/etc/rancher/k3s/k3s.yaml; fi
  # Collecting garbage takes a good part of so short a run.
  GOGC=800 exec "/opt/lab/$version/kubectl" "$@"
  ;;
ctr)
  export CONTAINERD_ADDRESS="${CONTAINERD_ADDRESS:-/run/k3s/containerd/containerd.sock}"
  export CONTAINERD_NAMESPACE="${CONTAINERD_NAMESPACE:-k8s.io}"
  exec /opt/lab/runtime/bin/ctr "$@"
  ;;
crictl | check-config | token | etcd-snapshot | secrets-encrypt | certificate | completion)
  echo "k3s $command is not implemented by the stand-in" >&2
  exit 1
  ;;
'' | -h | --help | help)
  echo 'A stand-in for k3s. Commands: server, agent, kubectl, ctr, --version'
  ;;
*)
  echo "No help topic for '$command'" >&2
  exit 3
  ;;
esac
