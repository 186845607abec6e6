{{- $v := .Values }}
{{- if and $v.hubble.ui.enabled (not $v.hubble.relay.enabled) }}{{ fail "hubble.ui needs hubble.relay.enabled" }}{{ end }}
{{- if and $v.hubble.relay.enabled (not $v.hubble.enabled) }}{{ fail "hubble.relay needs hubble.enabled" }}{{ end }}
{{- if not (has (toString $v.kubeProxyReplacement) (list "true" "false")) }}{{ fail "kubeProxyReplacement is true or false" }}{{ end }}
{{- $ipv4 := join " " $v.ipam.operator.clusterPoolIPv4PodCIDRList }}
{{- $ipv6 := join " " $v.ipam.operator.clusterPoolIPv6PodCIDRList }}
{{- $config := dict "enable-ipv4" (toString $v.ipv4.enabled) "enable-ipv6" (toString $v.ipv6.enabled)
  "enable-hubble" (toString $v.hubble.enabled) "kube-proxy-replacement" (toString $v.kubeProxyReplacement) }}
{{- if $v.ipv4.enabled }}{{ $_ := set $config "cluster-pool-ipv4-cidr" $ipv4 }}{{ end }}
{{- if $v.ipv6.enabled }}
{{- $_ := set $config "cluster-pool-ipv6-cidr" $ipv6 }}
{{- $_ := set $config "cluster-pool-ipv6-mask-size" (toString $v.ipam.operator.clusterPoolIPv6MaskSize) }}
{{- end }}
{{- if and $v.encryption.enabled (eq $v.encryption.type "wireguard") }}{{ $_ := set $config "enable-wireguard" "true" }}{{ end }}
{{- /* A change to the ConfigMap replaces only the pods that have this checksum in their template. */}}
{{- $checksum := dict "CONFIG_CHECKSUM" (toJson $config | sha256sum) }}
apiVersion: v1
kind: ConfigMap
metadata: { name: cilium-config }
data: {{ toJson $config }}
{{- include "account" (dict "root" . "name" "cilium" "rules" `[
  { apiGroups: ['', discovery.k8s.io, networking.k8s.io], resources: [nodes, services, endpointslices, servicecidrs], verbs: [get, list, watch] },
  { apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch] } ]`) }}

{{- $env := dict "CNI_BIN" $v.cni.binPath "CNI_CONF" $v.cni.confPath "REPLACE_KUBE_PROXY" $v.kubeProxyReplacement
  "IPV4_POOL" (ternary $ipv4 "" $v.ipv4.enabled) "IPV6_POOL" (ternary $ipv6 "" $v.ipv6.enabled) }}
{{- with $v.k8sServiceHost }}{{ $_ := set $env "KUBERNETES_SERVICE_HOST" . }}{{ end }}
{{- with $v.k8sServicePort }}{{ $_ := set $env "KUBERNETES_SERVICE_PORT" . }}{{ end }}
{{- if $v.rollOutCiliumPods }}{{ $_ := merge $env $checksum }}{{ end }}
{{- $anywhere := dict "hostNetwork" true "tolerations" (list (dict "operator" "Exists")) }}
{{- include "workload" (dict "kind" "DaemonSet" "name" "cilium" "labels" (dict "k8s-app" "cilium")
  "script" (.Files.Get "scripts/agent.sh") "env" $env "host" true "starts" true "capabilities" (list "NET_ADMIN")
  "pod" (merge (dict "serviceAccountName" "cilium") $anywhere)) }}

{{- $labels := dict "io.cilium/app" "operator" "name" "cilium-operator" }}
{{- $apart := list (dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $labels)) }}
{{- $failure := "" }}
{{- if and $v.ipv6.enabled (eq $v.ipam.mode "cluster-pool") }}
{{- range $v.ipam.operator.clusterPoolIPv6PodCIDRList }}
{{- $bits := sub (int $v.ipam.operator.clusterPoolIPv6MaskSize) (splitList "/" . | last | int) }}
{{- if or (gt $bits 16) (lt $bits 0) }}{{ $failure = printf "echo 'the node mask does not suit %s' >&2; exit 1" . }}{{ end }}
{{- end }}
{{- end }}
{{- /* Operators never share a node, so an old one may have to go before a new one can start. */}}
{{- $strategy := dict "rollingUpdate" (dict "maxUnavailable" (ternary "100%" "50%" (eq (int $v.operator.replicas) 1))) }}
{{- include "workload" (dict "name" "cilium-operator" "labels" $labels "replicas" $v.operator.replicas "strategy" $strategy
  "script" $failure "starts" (ne $failure "") "env" (ternary $checksum dict $v.operator.rollOutPods) "pod"
  (merge (dict "affinity" (dict "podAntiAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" $apart))) $anywhere)) }}

{{- range $part := list "relay" "ui" }}
{{- if (get $v.hubble $part).enabled }}
{{- include "workload" (dict "name" (print "hubble-" $part) "labels" (dict "k8s-app" (print "hubble-" $part))) }}
{{- end }}
{{- end }}
{{- include "values" . }}
