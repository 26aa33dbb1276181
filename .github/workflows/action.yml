name: Action

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  self-test:
    name: Self-test on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Write a chart that is fine
        run: |
          mkdir sample
          printf 'apiVersion: v2\nname: sample\nversion: 1.0.0\n' > sample/Chart.yaml
          printf 'workload:\n  apiVersion: apps/v1\n  kind: Deployment\n' > sample/values.yaml
      - name: It must pass
        uses: ./ # zizmor: ignore[self-repository] actionlint and act know only this form
        with:
          paths: sample

      - name: Add the third marker
        run: |
          echo '#  metadata:' >> sample/values.yaml
      - name: It must fail
        id: broken
        continue-on-error: true
        uses: ./ # zizmor: ignore[self-repository] actionlint and act know only this form
        with:
          paths: sample
      - name: It must have failed on that line
        env:
          OUTCOME: ${{ steps.broken.outcome }}
          WARNINGS: ${{ steps.broken.outputs.warnings }}
          REPORT: ${{ steps.broken.outputs.markdown-file }}
        run: |
          test "$OUTCOME $WARNINGS" = "failure 1"
          grep -F 'sample/values.yaml:4' "$REPORT"
