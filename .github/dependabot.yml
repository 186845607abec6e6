# Versions that are pinned in src/ are moved by `npm run refresh-pins`.
version: 2
updates:
  - package-ecosystem: github-actions
    directories: [/, /examples/workflows, /examples/reusable]
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    groups:
      actions: { patterns: ['*'] }
    ignore:
      - dependency-name: org/homelab-k8s*

  # Each of these pull requests needs `npm run bundle`, so they come together.
  - package-ecosystem: npm
    directory: /
    schedule: { interval: monthly }
    cooldown: { default-days: 7 }
    groups:
      packages: { update-types: [minor, patch] }
    ignore:
      # Later releases drop Node 20.
      - dependency-name: '@pulumi/pulumi'
      # It moves with the provider that the lab builds.
      - dependency-name: '@pulumi/kubernetes'
      - dependency-name: '@types/node'
        update-types: [version-update:semver-major]
