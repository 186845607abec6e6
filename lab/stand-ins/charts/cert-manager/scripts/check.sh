# shellcheck shell=busybox
# This uses wget and not the host's kubectl, since the original runs where Pod Security forbids the host's files.
token=$(cat /var/run/secrets/kubernetes.io/serviceaccount/token)
wget -q --no-check-certificate -O /dev/null --header "Authorization: Bearer $token" \
  "https://$KUBERNETES_SERVICE_HOST/apis/cert-manager.io/v1"
