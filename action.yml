name: The dreaming librarian
description: Finds the lines of CLAUDE.md, AGENTS.md and their like that the code or another line disproves.
inputs:
  path:
    description: The file or folder to check.
    default: .
  since:
    description: Report only what was broken since this ref. By default, a pull request's base.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        CHECKED: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/slim/run" check --format github ${SINCE:+"--since=$SINCE"} -- "$CHECKED"
