# Written by `npm run generate`. No input has a `default`, since that would override cluster.yaml.
name: homelab-k8s, for its own workflows
description: The action as the reusable workflows and connect call it. Not for use from elsewhere
inputs:
  command:
    description: 'What to do: validate, render, preview, drift, up, backup, restore, rebuild, destroy, kubeconfig, shell (command line only), unlock. Default: up.'
  config:
    description: 'The settings file. Default: cluster.yaml, when there is one.'
  confirm:
    description: 'The names of what may be lost: nodes, add-ons or the cluster. A name that two of these share is given as node/NAME, add-on/NAME or cluster/NAME. A run that needs it says what to give.'
  nodes:
    description: 'For rebuild: the nodes, by name or address, or all.'
  snapshot:
    description: "For restore: a backup's name or path, latest, or the name of a control plane whose data survives."
  cluster-name:
    description: 'Names the cluster, its state and its kubeconfig context. Default: homelab.'
  control-planes:
    description: The control planes, each as [name=][user@]address[:port]. Three survive the loss of one.
  workers:
    description: The workers, written like control-planes.
  api-vip:
    description: A free address on the control planes' subnet, which always leads to a live API server. false removes it.
  distribution:
    description: 'The Kubernetes distribution: k3s, talos, or none to make only the machines. Default: k3s.'
  k3s-version:
    description: 'The k3s release. Default: the one that the cluster runs; for a new cluster, v1.36.5+k3s1.'
  talos-version:
    description: 'The Talos release. Default: the one that the cluster runs; for a new cluster, v1.12.11.'
  cni:
    description: 'The pod network: flannel, cilium, or none to bring your own. Default: flannel.'
  longhorn:
    description: true installs Longhorn, for replicated block storage.
  nfs:
    description: An NFS share as host:/path, which becomes the StorageClass nfs. The file takes a list.
  cert-manager:
    description: true installs cert-manager. letsencrypt-email does so too.
  letsencrypt-email:
    description: Gives the ClusterIssuers letsencrypt-prod and letsencrypt-staging.
  cloudflare-api-token:
    description: Has Let's Encrypt's challenges answered through Cloudflare's DNS, and not over HTTP. A secret.
  ingress-vip:
    description: Traefik's own address, which no other Service can take. Turns k3s's ServiceLB off.
  load-balancer-pool:
    description: "Free addresses for LoadBalancer Services: ranges, CIDRs or single ones. Turns k3s's ServiceLB off."
  ssh-user:
    description: 'The user on every node: root, or one who may use sudo. Default: ubuntu.'
  ssh-jump:
    description: A host to reach the nodes and the API through, as [user@]address[:port].
  ssh-private-key:
    description: 'The text of the SSH key. Default: the SSH agent. A secret.'
  ssh-key-passphrase:
    description: Opens ssh-private-key, if that is encrypted. A secret.
  ssh-known-hosts:
    description: Host keys to trust, as lines of a known_hosts file. Other hosts are pinned at first contact.
  sudo-password:
    description: For nodes on which sudo asks for one. A secret.
  k3s-token:
    description: "The cluster's server token. Default: generated, and kept in state. A secret."
  proxmox-api-token:
    description: As USER@REALM!NAME=SECRET, for each Proxmox host that has no token of its own. A secret.
  state-backend:
    description: "A Pulumi backend's URL, or a folder. Default: .homelab-k8s/state in the runner's home; Talos needs it given."
  state-passphrase:
    description: Encrypts the secrets in state, and backups. Every command but validate and render needs it. A secret.
  mirror:
    description: A base URL or a folder that replaces the source of every download.
  timeout:
    description: 'The longest that any one wait, download or hook may take. Default: 10m.'
  github-token:
    description: Lets preview keep a comment on the pull request, and drift an issue, in the workflow's repository. A secret.
  fail-on-drift:
    description: 'false lets drift succeed when it finds some. Default: true.'
  settings:
    description: A reusable workflow's inputs as JSON, of which the settings and config are taken.
  variables:
    description: Lines of NAME=value, which are masked and set for this step alone.
outputs:
  kubeconfig:
    description: The kubeconfig as one line of JSON, masked.
  kubeconfig-path:
    description: A file that holds the kubeconfig, also exported as KUBECONFIG, and removed when the job ends.
  talosconfig:
    description: "On Talos: talosctl's configuration as one line of JSON, masked."
  talosconfig-path:
    description: A file that holds the talosconfig, also exported as TALOSCONFIG, and removed when the job ends.
  endpoint:
    description: The API's URL.
  cluster-id:
    description: The UID of the kube-system namespace, which changes only when the cluster is made anew.
  nodes:
    description: A JSON list with the name, role, address, version, machineId and ready of each node, and its vm if it is one.
  admin-host:
    description: "On OpenStack: the admin host's floating IP."
  changed:
    description: true if the run changed a node or the cluster, else false.
  drift:
    description: true if drift found some, false if it found none. Empty if the check could not be made, and for other commands.
  repairable:
    description: true if up repairs some of that drift without consent, else false. Empty whenever drift is.
  report-path:
    description: A file that holds the report as JSON.
runs:
  using: node24
  main: ../../../dist/called.js
  post: ../../../dist/post.js
