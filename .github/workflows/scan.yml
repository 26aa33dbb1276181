# Scans corpus/charts.toml every night. The results are kept on the branch scan-results, and published to Pages.
name: Scan

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

# Each run starts from the results of the last.
concurrency:
  group: scan

defaults:
  run:
    shell: bash

env:
  RESULTS_BRANCH: scan-results

jobs:
  scan:
    name: Shard ${{ matrix.shard }}
    if: github.event_name != 'schedule' || !github.event.repository.fork
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.x"
      - run: pip install .
      - name: Restore the last results
        env:
          GH_TOKEN: ${{ github.token }}
        run: bash .github/scan-results.sh restore out
      - name: Scan
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: preflight scan corpus/charts.toml --out out --shard "$SHARD" --argocd 2.12.3 --argocd 3.4.3
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: shard-${{ matrix.shard }}
          path: out/results.json
          overwrite: true
          retention-days: 3

  merge:
    name: Merge and report
    needs: scan
    # The sources of a shard that failed keep their last results, marked stale.
    if: ${{ !cancelled() && needs.scan.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to push the results
      issues: write # for the tracking issue
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.x"
      - run: pip install .
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: shards
      - name: Restore the last results
        env:
          GH_TOKEN: ${{ github.token }}
        run: bash .github/scan-results.sh restore out
      - name: Merge
        id: merge
        run: |
          mapfile -t shards < <(find shards -name results.json -printf '%h\n')
          code=0
          preflight scan --out out --format markdown --fail-on regression --merge "${shards[@]}" > summary.md || code=$?
          cat summary.md >> "$GITHUB_STEP_SUMMARY"
          echo "regressed=$((code == 1))" >> "$GITHUB_OUTPUT"
          test "$code" -le 1
      # Before the results are kept: if this fails, the next run finds the same regressions again.
      - name: Update the tracking issue
        if: steps.merge.outputs.regressed == '1'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          LABEL: chart-regression
        run: |
          number=$(gh issue list --label "$LABEL" --state all --limit 1 --json number --jq '.[].number')
          if [ -n "$number" ]; then
            gh issue reopen "$number"
            gh issue comment "$number" --body-file summary.md
          else
            gh label create "$LABEL" --force --description "Found by the nightly chart scan"
            gh issue create --label "$LABEL" --title "Charts that newly fail under Argo CD" --body-file summary.md
          fi
      - name: Keep the results
        env:
          GH_TOKEN: ${{ github.token }}
        run: bash .github/scan-results.sh keep out
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: out

  publish:
    name: Publish the site
    needs: merge
    if: ${{ !cancelled() && needs.merge.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write # to deploy
      id-token: write # by which Pages knows the workflow
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
