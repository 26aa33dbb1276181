name: Differential

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      seed:
        description: The seed of a run to repeat. Without one, each job takes a fresh seed and prints it.
        required: false

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}
  cancel-in-progress: false

jobs:
  compare:
    name: ${{ matrix.kind }}, ${{ matrix.tools }} tools
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        kind: [files, applications, globs, syncs]
        tools: [verified, newest]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.x"
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - name: Allow the user namespace in which the application controller runs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/install dev
      - if: matrix.kind == 'syncs'
        name: Fetch the charts whose objects are mutated
        run: |
          git clone --depth 1 https://github.com/argoproj/argo-helm.git "$RUNNER_TEMP/charts/argo"
          git clone --depth 1 https://github.com/prometheus-community/helm-charts.git "$RUNNER_TEMP/charts/prometheus"
      - name: Compare preflight with the real tools
        env:
          KIND: ${{ matrix.kind }}
          TOOLS: ${{ matrix.tools }}
          SEED: ${{ inputs.seed }}
        run: |
          options=(--keep disagreements)
          if [[ -n $SEED ]]; then options+=("--seed=$SEED"); fi
          if [[ $TOOLS == newest ]]; then options+=(--argocd newest --helm newest); fi
          if [[ $KIND == syncs ]]; then options+=(--charts "$RUNNER_TEMP/charts"); fi
          .venv/bin/python -m tests.differential "$KIND" "${options[@]}"
      - if: failure()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.kind }}-${{ matrix.tools }}
          path: disagreements
          if-no-files-found: ignore
