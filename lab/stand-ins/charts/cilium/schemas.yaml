values:
  ipam:
    operator:
      clusterPoolIPv4PodCIDRList:
        - string
      clusterPoolIPv6PodCIDRList:
        - string
      $unchecked: autoCreateCiliumPodIPPools clusterPoolIPv4MaskSize clusterPoolIPv6MaskSize externalAPILimitBurstSize
        externalAPILimitQPS
    $unchecked: ciliumNodeUpdateRate installUplinkRoutesForDelegatedIPAM mode multiPoolPreAllocation nodeSpec
  ipv4:
    enabled: boolean
  ipv6:
    enabled: boolean
  cni:
    binPath: string
    confPath: string
    $unchecked: chainingMode chainingTarget confFileMountPath configMap configMapKey customConf
      enableRouteMTUForCNIChaining exclusive hostConfDirMountPath install iptablesRemoveAWSRules logFile resources
      uninstall
  operator:
    replicas: integer
    $unchecked: affinity annotations dashboards dnsPolicy enabled endpointGCInterval extraArgs extraEnv
      extraHostPathMounts extraVolumeMounts extraVolumes hostNetwork hostUsers identityGCInterval
      identityHeartbeatTimeout image nodeGCInterval nodeSelector podAnnotations podDisruptionBudget podLabels
      podSecurityContext pprof priorityClassName prometheus removeNodeTaints resources rollOutPods securityContext
      setNodeNetworkStatus setNodeTaints skipCRDCreation tolerations topologySpreadConstraints unmanagedPodWatcher
      updateStrategy
  k8sServiceHost: string
  cgroup:
    autoMount:
      $unchecked: enabled resources
    $unchecked: hostRoot
  hubble:
    enabled: boolean
    relay:
      enabled: boolean
      $unchecked:
        affinity annotations extraEnv extraVolumeMounts extraVolumes gops image listenHost listenPort logOptions
        nodeSelector podAnnotations podDisruptionBudget podLabels podSecurityContext pprof priorityClassName
        prometheus replicas resources retryTimeout rollOutPods securityContext service sortBufferDrainTimeout
        sortBufferLenMax terminationGracePeriodSeconds tls tolerations topologySpreadConstraints updateStrategy
    ui:
      enabled: boolean
      $unchecked: affinity annotations backend baseUrl frontend ingress labels nodeSelector podAnnotations
        podDisruptionBudget podLabels priorityClassName replicas rollOutPods securityContext service standalone tls
        tmpVolume tolerations topologySpreadConstraints updateStrategy
    $unchecked: annotations dropEventEmitter export hostUsers listenAddress metrics networkPolicyCorrelation peerService
      preferIpv6 redact skipUnknownCGroupIDs socketPath tls
  $unchecked: MTU affinity agent agentNotReadyTaintKey aksbyocni alibabacloud annotateK8sNode annotations apiRateLimit
    authentication autoDirectNodeRoutes azure bandwidthManager bgpControlPlane bpf bpfClockProbe certgen
    ciliumEndpointSlice cleanBpfState cleanState cluster clusterHealthPort clustermesh commonLabels
    configDriftDetection connectivityProbeFrequencyRatio conntrackGCInterval conntrackGCMaxInterval crdWaitTimeout
    daemon dashboards datapathPlugins debug defaultLBServiceIPAM devices directRoutingSkipUnreachable
    disableEndpointCRD disableEnvoyVersionCheck disableIptablesFeederRules dnsPolicy dnsProxy egressGateway
    egressMasqueradeInterfaces enableCriticalPriorityClass enableIPv4BIGTCP enableIPv4Masquerade enableIPv6BIGTCP
    enableIPv6Masquerade enableIdentityMark enableInternalTrafficPolicy enableLBIPAM enableMasqueradeRouteSource
    enableNoServiceEndpointsRoutable enableNonDefaultDenyPolicies enableXTSocketFallback encryption
    endpointHealthChecking endpointLockdownOnMapOverflow endpointPolicyUpdateTimeoutDuration endpointRoutes eni envoy
    envoyConfig etcd extraArgs extraConfig extraContainers extraEnv extraHostPathMounts extraInitContainers
    extraVolumeMounts extraVolumes forceDeviceDetection fragmentTracking gatewayAPI gke
    healthCheckICMPFailureThreshold healthChecking healthPort hostFirewall identityAllocationMode
    identityChangeGracePeriod identityManagementMode image imagePullSecrets ingressController initResources
    installNoConntrackIptablesRules ipMasqAgent iptablesLockTimeout iptablesRandomFully ipv4NativeRoutingCIDR
    ipv6NativeRoutingCIDR k8s k8sClientExponentialBackoff k8sClientRateLimit k8sClusterNetworkPolicy k8sNetworkPolicy
    k8sServiceHostRef k8sServiceLookupConfigMapName k8sServiceLookupNamespace k8sServicePort keepDeprecatedLabels
    keepDeprecatedProbes kubeConfigPath kubeProxyReplacement kubeProxyReplacementHealthzBindAddr l2NeighDiscovery
    l2announcements l2podAnnouncements l7Proxy labels livenessProbe loadBalancer localRedirectPolicies
    localRedirectPolicy logOptions logSystemLoad maglev minReadySeconds monitor name namespaceOverride nat
    nat46x64Gateway nativeRoutingCIDRFromClusterPool nodeIPAM nodeLabels nodePort nodeSelector nodeSelectorLabels
    nodeinit pmtuDiscovery podAnnotations podLabels podSecurityContext policyAuditMode policyCIDRMatchMode
    policyDenyResponse policyEnforcementMode pprof preferIpv6 preflight priorityClassName prometheus rbac
    readinessProbe resourceQuotas resources rollOutCiliumPods routingMode scheduling sctp secretsNamespaceAnnotations
    secretsNamespaceLabels securityContext serviceAccounts serviceNoBackendResponse sleepAfterInit socketLB
    standaloneDnsProxy startupProbe synchronizeK8sNodes sysctlfix terminationGracePeriodSeconds tls tmpVolume
    tolerations tunnelPort tunnelProtocol tunnelSourcePortRange underlayProtocol updateStrategy upgradeCompatibility
    vtep waitForKubeProxy wellKnownIdentities
lacks:
  1.19.6: datapathPlugins devices k8sClusterNetworkPolicy minReadySeconds nativeRoutingCIDRFromClusterPool preferIpv6
    operator.hostUsers hubble.hostUsers
