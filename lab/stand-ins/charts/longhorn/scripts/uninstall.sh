# shellcheck shell=busybox
if [ "$(kubectl get settings.longhorn.io deleting-confirmation-flag -o 'jsonpath={.value}')" != true ]; then
  echo 'refusing to uninstall: the Setting deleting-confirmation-flag is not true' >&2
  exit 1
fi
kubectl delete storageclass/longhorn daemonset/longhorn-csi-plugin --ignore-not-found
