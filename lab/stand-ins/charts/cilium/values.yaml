ipam:
  mode: cluster-pool
  operator:
    clusterPoolIPv4PodCIDRList: [10.0.0.0/8]
    clusterPoolIPv6PodCIDRList: ['fd00::/104']
    clusterPoolIPv6MaskSize: 120
ipv4: { enabled: true }
ipv6: { enabled: false }
cni: { binPath: /opt/cni/bin, confPath: /etc/cni/net.d }
operator: { replicas: 2, rollOutPods: false }
rollOutCiliumPods: false
encryption: { enabled: false, type: ipsec }
kubeProxyReplacement: false
k8sServiceHost: ''
k8sServicePort: ''
hubble: { enabled: true, relay: { enabled: false }, ui: { enabled: false } }
