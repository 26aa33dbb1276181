name: preflight's cache of programs
description: Restores or saves the programs that preflight has fetched

inputs:
  job:
    description: restore or save
    required: true
  path:
    description: The folders
    required: true
  key:
    description: The key to save under, or the start of the one to restore
    required: true

outputs:
  key:
    description: The key that was restored
    value: ${{ steps.restore.outputs.cache-matched-key }}

runs:
  using: composite
  steps:
    - id: restore
      if: inputs.job == 'restore'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}
        restore-keys: ${{ inputs.key }}
    - if: inputs.job == 'save'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.path }}
        key: ${{ inputs.key }}
