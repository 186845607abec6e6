# shellcheck shell=busybox
if [ "$(kubectl get settings.longhorn.io deleting-confirmation-flag -o 'jsonpath={.value}')" != true ]; then
  echo 'refusing to uninstall: the Setting deleting-confirmation-flag is not true' >&2
  exit 1
fi
# The deployer goes first, as in Longhorn, because it makes the CSI plugin again whenever it starts.
kubectl delete deployment/longhorn-driver-deployer --cascade=foreground --ignore-not-found
kubectl delete storageclass/longhorn daemonset/longhorn-csi-plugin --ignore-not-found
