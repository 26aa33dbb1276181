# What a values file means depends on the Applications around it, so the repository is checked, not named files.
# A deleted file can break an Application too, and without always_run a commit that only deletes would be skipped.
- id: preflight
  name: preflight
  description: Fails while anything in the repository would break under Argo CD
  entry: preflight check --fail-on warning
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: preflight-new
  name: preflight (new findings)
  description: Fails a commit that brings a new finding, and checks only what the commit can affect
  entry: preflight check --fail-on warning --since HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
