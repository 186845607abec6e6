# shellcheck shell=busybox
# Sets the Ready condition of each GitRepository and Kustomization, and fetches and applies nothing.
# The only Git server is example.org. It refuses a token that begins with "expired", and has the folder clusters/home.
# A failure is not tried again until the object changes or a reconcile is requested, as during Flux's long back-off.
requested='{.metadata.annotations.reconcile\.fluxcd\.io/requestedAt}'
common="{.kind}|{.metadata.namespace}|{.metadata.name}|{.metadata.generation}|$requested"
handled='{.status.conditions[0].observedGeneration},{.status.lastHandledReconcileAt}'
source_fields="$common|$handled|{.spec.url}|{.spec.secretRef.name}"
apps_fields="$common|$handled|{.spec.path}|{.spec.sourceRef.name}"

# report STATUS REASON MESSAGE. Only a success moves the status's own observedGeneration.
report() {
  [ "$1" = True ] && succeeded="observedGeneration: $generation" || succeeded=
  kubectl patch "$kind/$name" --namespace "$namespace" --subresource status --type merge --patch "status:
    $succeeded
    lastHandledReconcileAt: '$request'
    conditions: [{ type: Ready, status: '$1', reason: $2, message: '$3', observedGeneration: $generation }]"
}

# fetch URL SECRET
fetch() {
  password=
  if [ -n "$2" ] && ! password=$(kubectl get secret "$2" --namespace "$namespace" -o 'jsonpath={.data.password}'); then
    report False AuthenticationFailed "cannot read the Secret $2"
    return
  fi
  case $1,$(echo "$password" | base64 -d) in
  https://example.org/*,expired*) report False GitOperationFailed "cannot clone $1: authentication required" ;;
  https://example.org/*) report True Succeeded 'the artifact is stored' ;;
  *) report False GitOperationFailed "cannot clone $1: no such host" ;;
  esac
}

# apply PATH SOURCE
apply() {
  domain=$(sed -n 's/^search .* svc\.\([^ ]*\).*/\1/p' /etc/resolv.conf)
  if [ -z "$(kubectl get gitrepository "$2" --namespace "$namespace" -o 'jsonpath={.status.observedGeneration}')" ]; then
    report False ArtifactFailed 'the source has no artifact'
  elif [ "${domain:-$CLUSTER_DOMAIN}" != "$CLUSTER_DOMAIN" ]; then
    report False ArtifactFailed "cannot download from source-controller.$namespace.svc.$CLUSTER_DOMAIN.: no such host"
  else
    case ${1#./} in
    '' | . | clusters | clusters/home) report True ReconciliationSucceeded 'the revision is applied' ;;
    *) report False ArtifactFailed "the repository has no folder $1" ;;
    esac
  fi
}

# Reads objects, one a line. With the argument "all", it also takes those that it has handled before.
reconcile() {
  while IFS='|' read -r kind namespace name generation request seen first second; do
    [ "$seen" != "$generation,$request" ] || [ "${1-}" = all ] || continue
    if [ "$kind" = Kustomization ]; then
      apply "$first" "$second" </dev/null || true
    elif fetch "$first" "$second" </dev/null; then
      kubectl get kustomizations --namespace "$namespace" -o "jsonpath={range .items[*]}$apps_fields{'\n'}{end}" |
        reconcile all || true
    fi
  done
}

follow() {
  while true; do kubectl get "$1" --all-namespaces --watch -o "jsonpath=$2{'\n'}" || sleep 1; done
}

{
  follow gitrepositories "$source_fields" &
  follow kustomizations "$apps_fields"
} | reconcile
