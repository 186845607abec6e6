# GitHub has two things that actionlint does not know yet.
paths:
  .github/workflows/*.yml:
    ignore:
      - 'specifying action "\$/[^"]+" in invalid format because ref is missing'
      - 'unexpected key "queue" for "concurrency" section'
