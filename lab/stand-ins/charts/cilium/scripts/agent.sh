# shellcheck shell=busybox
# In place of Cilium's agent: a bridge, a route to every other node's pods, and kube-proxy for its replacement.
account=/var/run/secrets/kubernetes.io/serviceaccount
state=/run/cilium

on_host() {
  PATH=/opt/lab/kubernetes:/usr/sbin:/usr/bin:/bin HOME=$state KUBECONFIG=$state/kubeconfig chroot /host "$@"
}

write_kubeconfig() {
  server=$KUBERNETES_SERVICE_HOST
  case $server in *:*) server="[$server]" ;; esac
  mkdir -p /host$state
  cp $account/ca.crt /host$state
  install -m 600 $account/token /host$state
  cat >/host$state/kubeconfig <<KUBECONFIG
clusters: [{ name: own, cluster: { server: 'https://$server:$KUBERNETES_SERVICE_PORT', certificate-authority: ca.crt } }]
users: [{ name: own, user: { tokenFile: token } }]
contexts: [{ name: own, context: { cluster: own, user: own } }]
current-context: own
KUBECONFIG
}

# masquerade TABLES FORWARDING-SETTING POOL RANGE
masquerade() {
  echo 1 | tee "/host/proc/sys/net/$2" "/host/proc/sys/net/bridge/bridge-nf-call-$1" >/dev/null
  on_host "$1" -t nat -N CILIUM_POST_nat 2>/dev/null && on_host "$1" -t nat -A POSTROUTING -j CILIUM_POST_nat
  on_host "$1" -t nat -F CILIUM_POST_nat
  on_host "$1" -t nat -A CILIUM_POST_nat -s "$4" ! -d "${3%% *}" -j MASQUERADE
}

# Takes this node's pod ranges, and uses those of the families that are enabled.
install_network() {
  ranges=
  for range; do
    case $range in
    *:*) [ -n "$IPV6_POOL" ] || continue; masquerade ip6tables ipv6/conf/all/forwarding "$IPV6_POOL" "$range" ;;
    *) [ -n "$IPV4_POOL" ] || continue; masquerade iptables ipv4/ip_forward "$IPV4_POOL" "$range" ;;
    esac
    ranges="${ranges:+$ranges,}[{\"subnet\":\"$range\"}]"
  done
  [ -n "$ranges" ] || { echo 'the node has no pod range of an enabled family' >&2 && exit 1; }
  mkdir -p "/host$CNI_BIN" "/host$CNI_CONF"
  for plugin in bridge host-local loopback; do ln -sf "/opt/lab/runtime/cni/$plugin" "/host$CNI_BIN"; done
  cat >"/host$CNI_CONF/05-cilium.conflist" <<NETWORK
{"name": "cilium", "cniVersion": "1.0.0", "plugins": [{"type": "bridge", "bridge": "cilium_host", "isDefaultGateway": true,
  "forceAddress": true, "hairpinMode": true, "ipam": {"type": "host-local", "ranges": [$ranges]}}]}
NETWORK
}

follow_nodes() {
  fields='{.metadata.name}|{.spec.podCIDRs[*]}|{.status.addresses[?(@.type=="InternalIP")].address}{"\n"}'
  on_host kubectl get nodes --watch -o "jsonpath=$fields" | while IFS='|' read -r name ranges addresses; do
    [ "$name" != "$NODE_NAME" ] || continue
    for range in $ranges; do
      for address in $addresses; do
        case $range,$address in *.*,*.* | *:*,*:*) ip route replace "$range" via "$address" ;; esac
      done
    done
  done
}

write_kubeconfig
# Without kube-proxy, the API's Service address leads nowhere.
own=$(on_host timeout 15 kubectl get node "$NODE_NAME" -o 'jsonpath={.spec.podCIDRs[*]}') ||
  { echo "unable to contact the API server at $server:$KUBERNETES_SERVICE_PORT" >&2 && exit 1; }
# shellcheck disable=SC2086 # One argument for each range.
install_network $own
while true; do follow_nodes || sleep 1; done &
touch /tmp/started
# Where k3s runs its own kube-proxy, that one holds the port.
if [ "$REPLACE_KUBE_PROXY" = true ] && ! netstat -ltn | grep :10249; then
  on_host kube-proxy --kubeconfig=$state/kubeconfig --hostname-override="$NODE_NAME" --healthz-bind-address=127.0.0.1 \
    --conntrack-max-per-core=0 --conntrack-tcp-timeout-close-wait=0s --conntrack-tcp-timeout-established=0s --oom-score-adj=0
fi
wait
