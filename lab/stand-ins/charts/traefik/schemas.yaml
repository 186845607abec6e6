values:
  deployment:
    kind: Deployment|DaemonSet
    replicas: integer
    $unchecked: additionalContainers additionalVolumes annotations dnsConfig dnsPolicy enabled goMemLimitPercentage
      healthchecksHost healthchecksPort healthchecksScheme hostAliases hostUsers imagePullSecrets initContainers
      labels lifecycle livenessPath minReadySeconds podAnnotations podLabels readinessPath revisionHistoryLimit
      runtimeClassName shareProcessNamespace terminationGracePeriodSeconds
  ingressClass:
    enabled: boolean
    isDefaultClass: boolean
    $unchecked: name
  service:
    enabled: boolean
    annotations: map
    labels: map
    spec: object
    $unchecked: additionalServices annotationsTCP annotationsUDP nameOverride single
  $unchecked: additionalArguments additionalVolumeMounts affinity api autoscaling certificatesResolvers commonLabels
    core enabled env envFrom experimental extraObjects fullnameOverride gateway gatewayClass global hostNetwork hub
    image ingressRoute instanceLabelOverride livenessProbe logs metrics nameOverride namespaceOverride nodeSelector
    oci_meta ocsp offering_version persistence podDisruptionBudget podSecurityContext ports priorityClassName
    providers rbac readinessProbe resources securityContext serviceAccount serviceAccountAnnotations startupProbe
    tlsOptions tlsStore tolerations topologySpreadConstraints tracing updateStrategy versionOverride volumes
crdsFolder: true
kinds:
  - { resource: ingressroutes.traefik.io/v1alpha1, kind: IngressRoute, fields: { spec: object } }
  - { resource: ingressroutetcps.traefik.io/v1alpha1, kind: IngressRouteTCP, fields: { spec: object } }
  - { resource: ingressrouteudps.traefik.io/v1alpha1, kind: IngressRouteUDP, fields: { spec: object } }
  - { resource: middlewares.traefik.io/v1alpha1, kind: Middleware, fields: { spec: object } }
  - { resource: middlewaretcps.traefik.io/v1alpha1, kind: MiddlewareTCP, fields: { spec: object } }
  - { resource: serverstransports.traefik.io/v1alpha1, kind: ServersTransport, fields: { spec: object } }
  - { resource: serverstransporttcps.traefik.io/v1alpha1, kind: ServersTransportTCP, fields: { spec: object } }
  - { resource: tlsoptions.traefik.io/v1alpha1, kind: TLSOption, fields: { spec: object } }
  - { resource: tlsstores.traefik.io/v1alpha1, kind: TLSStore, fields: { spec: object } }
  - { resource: traefikservices.traefik.io/v1alpha1, kind: TraefikService, fields: { spec: object } }
