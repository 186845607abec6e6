ipam:
  operator: { clusterPoolIPv4PodCIDRList: [10.0.0.0/8], clusterPoolIPv6PodCIDRList: ['fd00::/104'] }
ipv4: { enabled: true }
ipv6: { enabled: false }
cni: { binPath: /opt/cni/bin, confPath: /etc/cni/net.d }
operator: { replicas: 2 }
kubeProxyReplacement: false
k8sServiceHost: ''
k8sServicePort: ''
hubble: { enabled: true, relay: { enabled: false }, ui: { enabled: false } }
