rules:
  unpinned-uses:
    config:
      policies:
        # The examples follow this project's moving major tag. Every other action is pinned to a commit.
        org/homelab-k8s/*: ref-pin
        '*': hash-pin
  # The examples are for private repositories, which have no environments on GitHub's free plan.
  secrets-outside-env:
    ignore: [minimal.yml, home.yml, deploy.yml, rebuild.yml, drift.yml, backup.yml]
