# shellcheck shell=busybox
# Makes the StorageClass and the Settings from their ConfigMaps. In Longhorn the managers do this.

content() {
  kubectl get configmap "$1" -o 'jsonpath={.data.*}'
}

setting() {
  printf -- '---\n{ apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: { name: %s }, value: %s }\n' "$1" "$2"
}

sync_settings() {
  content longhorn-default-setting | while read -r name value; do setting "${name%:}" "$value"; done >/tmp/settings || return
  [ ! -s /tmp/settings ] || kubectl apply --server-side --force-conflicts --field-manager=longhorn-manager -f /tmp/settings
}

sync_class() {
  content longhorn-storageclass >/tmp/class || return
  made_from=$(kubectl get storageclass longhorn --ignore-not-found -o 'jsonpath={.metadata.annotations.homelab-k8s\.lab/made-from}') ||
    return
  grep -q "${made_from:-absent}" /tmp/class || kubectl replace --force -f /tmp/class
}

until kubectl get settings.longhorn.io >/tmp/present; do sleep 1; done
grep -q deleting-confirmation-flag /tmp/present ||
  setting deleting-confirmation-flag '"false"' | kubectl create --field-manager=longhorn-manager -f -

while true; do
  kubectl get configmaps --watch --output-watch-events -o 'jsonpath={.type} {.object.metadata.name}{"\n"}' |
    while read -r event name; do
      case $event:$name in
      DELETED:*) ;;
      *:longhorn-storageclass) until sync_class; do sleep 1; done ;;
      *:longhorn-default-setting) until sync_settings; do sleep 1; done ;;
      esac
    done || sleep 1
done
