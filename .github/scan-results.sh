#!/usr/bin/env bash
# Usage: scan-results.sh restore|keep DIR
# Carries a scan's results from run to run on the branch $RESULTS_BRANCH. Unlike a cache, a branch never expires.
set -euo pipefail

mkdir -p "$2"
cd "$2"
remote="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
branch="refs/heads/$RESULTS_BRANCH"

results() {
  git --git-dir="$RUNNER_TEMP/results.git" --work-tree=. -c credential.helper='!gh auth git-credential' \
    -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' "$@"
}

if [ "$1" = restore ]; then
  git init --quiet --bare "$RUNNER_TEMP/results.git"
  # A server that does not answer ends the script here. It must not pass for a first run.
  found=$(results ls-remote "$remote" "$branch")
  if [ -n "$found" ]; then
    results fetch --quiet --depth=1 "$remote" "$branch"
    results reset --quiet --hard FETCH_HEAD
  fi
else
  results add results.json trend.json
  results diff --cached --quiet || results commit --quiet --message "Record the scan of $(date -u +%F)"
  results push --quiet "$remote" "HEAD:$branch"
fi
