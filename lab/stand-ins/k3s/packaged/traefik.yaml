apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata:
  name: traefik-crd
  namespace: kube-system
spec:
  chart: https://%{KUBERNETES_API}%/static/charts/traefik-crd-40.1.0.tgz
  failurePolicy: retry
---
apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata:
  name: traefik
  namespace: kube-system
spec:
  chart: https://%{KUBERNETES_API}%/static/charts/traefik-40.1.0.tgz
  failurePolicy: retry
  valuesContent: |
    service:
      spec: { ipFamilyPolicy: PreferDualStack }
    tolerations:
      - { key: CriticalAddonsOnly, operator: Exists }
      - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
