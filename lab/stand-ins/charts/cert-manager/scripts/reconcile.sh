# shellcheck shell=busybox
# Sets the Ready condition of each ClusterIssuer. Every ACME server registers an account, unless its email is under .invalid.
fields='{.metadata.name}|{.metadata.generation}|{.status.conditions[0].observedGeneration}|{.spec.acme.email}{"\n"}'

while true; do
  kubectl get clusterissuers --watch -o "jsonpath=$fields" | while IFS='|' read -r name generation observed email; do
    [ "$observed" != "$generation" ] || continue
    case $email in
    *.invalid) ready="status: 'False', reason: ErrRegisterACMEAccount, message: 'invalidContact: no such domain'" ;;
    *) ready="status: 'True', reason: ACMEAccountRegistered" ;;
    esac
    kubectl patch "clusterissuer/$name" --subresource status --type merge \
      --patch "status: { conditions: [{ type: Ready, $ready, observedGeneration: $generation }] }" </dev/null || true
  done || sleep 1
done
