# shellcheck shell=busybox
# Deploys the CSI plugin. Also makes the StorageClass, the Settings and the BackupTarget from their ConfigMaps, which in
# Longhorn the managers do.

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

# A key that the ConfigMap lacks keeps its old value. Every store answers, except on a host under .invalid.
sync_backup_target() {
  spec=$(content longhorn-default-resource |
    sed -n 's/^backup-target: *\(.*\)/"backupTargetURL":"\1"/p; s/^backup-target-credential-secret: *\(.*\)/"credentialSecret":"\1"/p' |
    paste -s -d ,) || return
  kubectl get backuptarget default >/dev/null 2>&1 ||
    echo '{ apiVersion: longhorn.io/v1beta2, kind: BackupTarget, metadata: { name: default } }' | kubectl create -f - || return
  target=$(kubectl patch backuptarget default --type merge --patch "{\"spec\":{$spec}}" \
    -o 'jsonpath={.spec.backupTargetURL}|{.spec.credentialSecret}') || return
  url=${target%|*} problem=
  case $url in
  '') problem='no URL is set' ;;
  *.invalid[:/]*) problem="cannot list $url: no such host" ;;
  s3://*) kubectl get secret "${target#*|}" >/dev/null || problem='its credentials are missing' ;;
  esac
  if [ -z "$problem" ]; then available=true unavailable=False; else available=false unavailable=True; fi
  kubectl patch backuptarget default --subresource status --type merge --patch "status:
    available: $available
    conditions: [{ type: Unavailable, status: '$unavailable', reason: '${problem:+Unavailable}', message: '$problem' }]"
}

until kubectl get settings.longhorn.io >/tmp/present; do sleep 1; done
grep -q deleting-confirmation-flag /tmp/present ||
  setting deleting-confirmation-flag '"false"' | kubectl create --field-manager=longhorn-manager -f -
echo "$CSI_PLUGIN" | kubectl apply --server-side --force-conflicts --field-manager=longhorn-manager -f -

while true; do
  kubectl get configmaps --watch --output-watch-events -o 'jsonpath={.type} {.object.metadata.name}{"\n"}' |
    while read -r event name; do
      case $event:$name in
      DELETED:*) ;;
      *:longhorn-storageclass) until sync_class; do sleep 1; done ;;
      *:longhorn-default-setting) until sync_settings; do sleep 1; done ;;
      *:longhorn-default-resource) until sync_backup_target; do sleep 1; done ;;
      esac
    done || sleep 1
done
