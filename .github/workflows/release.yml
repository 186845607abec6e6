# Publishing the release v1.2.3 moves v1, which is what users' workflows name.
name: release

on:
  release:
    types: [released]

permissions: {}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: npm run generate -- --check
      - name: dist/ is what the source builds
        run: |
          npm run bundle -- "$RUNNER_TEMP/dist"
          diff --recursive --brief dist "$RUNNER_TEMP/dist"
      - run: npm test

  # Apart from the check, so that no npm package runs beside a token that may write.
  move:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 5
    concurrency: release
    permissions:
      contents: write # for the tag
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true # for the push
      - run: scripts/move-major-tag.sh "$TAG"
        env:
          TAG: ${{ github.event.release.tag_name }}
