values:
  installCRDs: boolean
  clusterDomain: string
  crds:
    annotations: map
    $unchecked: migration
  helmController:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources serviceAccount tag tolerations
  imageAutomationController:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources serviceAccount tag tolerations
  imageReflectionController:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources serviceAccount tag tolerations
  kustomizeController:
    create: boolean
    $unchecked: affinity annotations container envFrom extraEnv extraSecretMounts image imagePullPolicy labels
      nodeSelector priorityClassName resources secret serviceAccount tag tolerations
  notificationController:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources service serviceAccount tag tolerations webhookReceiver
  sourceController:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources service serviceAccount tag tolerations
  sourceWatcher:
    create: boolean
    $unchecked: affinity annotations container extraEnv image imagePullPolicy labels nodeSelector priorityClassName
      resources service serviceAccount tag tolerations
  policies:
    $unchecked: create
  $unchecked: cli distro extraObjects imagePullSecrets logLevel multitenancy prometheus rbac watchAllNamespaces
kinds:
  - resource: gitrepositories.source.toolkit.fluxcd.io/v1
    kind: GitRepository
    fields:
      spec:
        url!: ^(http|https|ssh)://
        interval!: &duration ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
        ref: { branch: string, commit: string, name: string, semver: string, tag: string }
        secretRef: { name!: string }
        $unchecked: ignore include provider proxySecretRef recurseSubmodules sparseCheckout suspend timeout verify
  - resource: kustomizations.kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    fields:
      spec:
        interval!: *duration
        prune!: boolean
        sourceRef!:
          {
            kind!: OCIRepository|GitRepository|Bucket|ExternalArtifact,
            name!: string,
            namespace: string,
            apiVersion: string,
          }
        path: string
        wait: boolean
        timeout: *duration
        retryInterval: *duration
        deletionPolicy: MirrorPrune|Delete|WaitForTermination|Orphan
        decryption: { provider!: ^sops$, secretRef: { name!: string } }
        $unchecked: components dependsOn force healthChecks images patches postBuild suspend targetNamespace
