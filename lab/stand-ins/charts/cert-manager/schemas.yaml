values:
  crds:
    enabled: boolean
    keep: boolean
  installCRDs: boolean
  replicaCount: integer
  dns01RecursiveNameservers: string
  dns01RecursiveNameserversOnly: boolean
  webhook:
    replicaCount: integer
    $unchecked:
      affinity apiserverClientCertSubjects clientCAFile config containerSecurityContext enableClientVerification
      enableServiceLinks extraArgs extraEnv featureGates hostNetwork image livenessProbe mutatingWebhookConfiguration
      networkPolicy nodeSelector podDisruptionBudget podLabels readinessProbe resources runtimeClassName securePort
      securityContext serviceAccount serviceIPFamilies serviceIPFamilyPolicy serviceLabels serviceType strategy
      timeoutSeconds tolerations topologySpreadConstraints url validatingWebhookConfiguration volumeMounts volumes
  cainjector:
    enabled: boolean
    replicaCount: integer
    $unchecked: affinity config containerSecurityContext enableServiceLinks extraArgs extraEnv featureGates image
      networkPolicy nodeSelector podDisruptionBudget podLabels resources runtimeClassName securityContext
      serviceAccount serviceLabels strategy tolerations topologySpreadConstraints volumeMounts volumes
  startupapicheck:
    enabled: boolean
    backoffLimit: integer
    $unchecked:
      affinity containerSecurityContext enableServiceLinks extraArgs extraEnv image jobAnnotations nodeSelector
      podLabels rbac resources runtimeClassName securityContext serviceAccount timeout tolerations volumeMounts
      volumes
  $unchecked: acmesolver affinity approveSignerNames automountServiceAccountToken clusterResourceNamespace config
    containerSecurityContext creator deploymentAnnotations disableAutoApproval enableCertificateOwnerRef
    enableServiceLinks enabled extraArgs extraContainers extraEnv extraObjects featureGates fullnameOverride global
    hostAliases http_proxy https_proxy image imageNamespace imageRegistry ingressShim livenessProbe
    maxConcurrentChallenges nameOverride namespace networkPolicy no_proxy nodeSelector podAnnotations
    podDisruptionBudget podDnsConfig podDnsPolicy podLabels prometheus resources runtimeClassName securityContext
    serviceAccount serviceAnnotations serviceIPFamilies serviceIPFamilyPolicy serviceLabels strategy tolerations
    topologySpreadConstraints volumeMounts volumes
kinds:
  - resource: clusterissuers.cert-manager.io/v1
    kind: ClusterIssuer
    scope: Cluster
    fields: &issuer
      spec!:
        acme:
          server!: string
          email: string
          privateKeySecretRef!: &secretKey { name!: string, key: string }
          solvers:
            - selector: { dnsNames: [string], dnsZones: [string], matchLabels: map }
              dns01:
                cloudflare: { apiTokenSecretRef: *secretKey, apiKeySecretRef: *secretKey, email: string }
                cnameStrategy: None|Follow
              http01:
                ingress: { ingressClassName: string, class: string, name: string, serviceType: string }
          $unchecked: caBundle externalAccountBinding preferredChain profile skipTLSVerify
        ca: { secretName!: string }
        selfSigned: { crlDistributionPoints: [string] }
  - resource: issuers.cert-manager.io/v1
    kind: Issuer
    fields: *issuer
  - resource: certificates.cert-manager.io/v1
    kind: Certificate
    fields:
      spec:
        secretName!: string
        issuerRef!: { name!: string, kind: string, group: string }
        commonName: string
        dnsNames: [string]
        $unchecked: duration ipAddresses isCA privateKey renewBefore secretTemplate subject usages
