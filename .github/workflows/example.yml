name: Check the example with the action
on: pull_request
permissions:
  contents: read
jobs:
  schedlint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./
        with:
          working-directory: examples/gitops
