name: preflight for Argo CD
description: Fails a pull request that would break under Argo CD, on the line that did it
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: Folders to check, separated by spaces or line breaks. Quote a name that holds a space.
    default: "."
  argocd-version:
    description: The Argo CD release to model. By default, the one in .preflight.toml, or else the newest verified one.
    default: ""
  fail-on:
    description: The lowest severity that fails the step. One of error, warning and never.
    default: warning
  since:
    description: >-
      Report only what is new since this commit, branch or tag. `auto` takes the base of the pull request, push or
      merge group, and `none` reports everything.
    default: auto
  stage:
    description: How far to go. `sync` predicts the sync on a local Kubernetes API server, and `render` starts none.
    default: sync
  environment:
    description: The environments of .preflight.toml to check, separated by spaces or line breaks. By default, all.
    default: ""
  diff:
    description: Whether to show what the change does to the cluster, under the findings in the summary and the comment.
    default: "true"
  plugins:
    description: >-
      A line `NAME=COMMAND` for each config management plugin that is to be run. The command runs on the pull
      request's files, and so may run its code.
    default: ""
  arguments:
    description: Further flags of `preflight check`, such as `--strict --kube-version 1.31.0`.
    default: ""
  sarif-file:
    description: Where to write the SARIF report. By default, in the runner's temporary folder.
    default: ""
  comment:
    description: "Whether to keep one comment on the pull request up to date. Needs `pull-requests: write`."
    default: "false"
  token:
    description: Reads the other private repositories on this GitHub server that Applications name.
    default: ""
  github-token:
    description: Fetches the base of this repository and writes the comment.
    default: ${{ github.token }}
  helm-mirror:
    description: Where Helm's release archives are downloaded from. Their checksums are fixed whatever the mirror.
    default: https://get.helm.sh
  cache:
    description: Whether to keep Helm, Kustomize, kube-apiserver and etcd in GitHub's cache. Nothing rendered is kept.
    default: "true"

outputs:
  errors:
    description: The number of errors reported
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings reported
    value: ${{ steps.check.outputs.warnings }}
  notes:
    description: The number of notes reported
    value: ${{ steps.check.outputs.notes }}
  fixed:
    description: The number of findings that the change fixed
    value: ${{ steps.check.outputs.fixed }}
  unchecked:
    description: The number of files and Applications that could not be checked
    value: ${{ steps.check.outputs.unchecked }}
  sarif-file:
    description: The path of the SARIF report
    value: ${{ steps.check.outputs.sarif-file }}
  json-file:
    description: The path of the JSON report
    value: ${{ steps.check.outputs.json-file }}
  junit-file:
    description: The path of the JUnit report
    value: ${{ steps.check.outputs.junit-file }}
  markdown-file:
    description: The path of the Markdown report
    value: ${{ steps.check.outputs.markdown-file }}
  diff-html-file:
    description: The path of the diff as one HTML page. This and the other outputs of the diff are empty if none was made.
    value: ${{ steps.check.outputs.diff-html-file }}
  diff-json-file:
    description: The path of the diff as JSON
    value: ${{ steps.check.outputs.diff-json-file }}
  applications-added:
    description: The number of Applications that are added
    value: ${{ steps.check.outputs.applications-added }}
  applications-removed:
    description: The number of Applications that are removed
    value: ${{ steps.check.outputs.applications-removed }}
  applications-changed:
    description: The number of Applications that are changed
    value: ${{ steps.check.outputs.applications-changed }}
  applications-unchecked:
    description: The number of Applications that could not be compared
    value: ${{ steps.check.outputs.applications-unchecked }}
  objects-added:
    description: The number of objects that are added
    value: ${{ steps.check.outputs.objects-added }}
  objects-removed:
    description: The number of objects that are removed
    value: ${{ steps.check.outputs.objects-removed }}
  objects-changed:
    description: The number of objects that are changed
    value: ${{ steps.check.outputs.objects-changed }}

runs:
  using: composite
  steps:
    # -I keeps Python from importing modules out of the repository that is being checked.
    - name: Install preflight
      shell: bash
      run: |
        venv="$RUNNER_TEMP/preflight-venv"
        for python in python3 "$RUNNER_TOOL_CACHE"/Python/3.*/*/bin/python3; do
          if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -I -m venv "$venv"
            exec "$venv/bin/python" -I -m pip install --quiet --no-compile --disable-pip-version-check "$GITHUB_ACTION_PATH"
          fi
        done
        echo "::error title=preflight::Python 3.11 or newer is needed: add actions/setup-python before this step"
        exit 2
    # A runner downloads every action that is named here before the job starts, and fails the job if it cannot. So
    # actions/cache is named in a local action, which this step puts beside the workspace, and is optional.
    - name: Prepare the cache of programs
      id: programs
      if: inputs.cache == 'true'
      continue-on-error: true
      shell: bash
      env:
        CHOICE_OF_PROGRAMS: ${{ inputs.argocd-version }} ${{ inputs.stage }} ${{ inputs.environment }} ${{ inputs.arguments }}
      run: |
        "$RUNNER_TEMP/preflight-venv/bin/python" -I -m preflight.action.program_cache
    - name: Restore the programs
      id: restored
      if: steps.programs.outcome == 'success'
      continue-on-error: true
      uses: ./../.preflight-cache # zizmor: ignore[self-repository] it is not in the repository
      with:
        job: restore
        path: ${{ steps.programs.outputs.path }}
        key: ${{ steps.programs.outputs.prefix }}
    - name: Check
      id: check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGOCD_VERSION: ${{ inputs.argocd-version }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_ENVIRONMENT: ${{ inputs.environment }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_PLUGINS: ${{ inputs.plugins }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_COMMENT: ${{ inputs.comment }}
        # A github-token other than the workflow's own stands in for token.
        INPUT_TOKEN: ${{ inputs.token || inputs.github-token != github.token && inputs.github-token || '' }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_HELM_MIRROR: ${{ inputs.helm-mirror }}
      run: |
        "$RUNNER_TEMP/preflight-venv/bin/python" -I -m preflight.action
    - name: Save the programs
      if: >-
        !cancelled() && steps.restored.outcome == 'success' && steps.check.outputs.programs &&
        !endsWith(steps.restored.outputs.key, steps.check.outputs.programs)
      continue-on-error: true
      uses: ./../.preflight-cache # zizmor: ignore[self-repository] it is not in the repository
      with:
        job: save
        path: ${{ steps.programs.outputs.path }}
        key: ${{ steps.programs.outputs.prefix }}${{ steps.check.outputs.programs }}
