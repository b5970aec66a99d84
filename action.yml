name: Countersign
description: Passes a pull request only where signed work covers its whole change.
branding:
  icon: check-circle
  color: blue

inputs:
  url:
    description: The address of your Countersign server.
    required: true
  key:
    description: An agent key of the project, from a secret. Only `validate` set to `checks-only` needs none.
  checks:
    description: Commands that must have passed in the signed work, one on each line.
  validate:
    description: >-
      With `true`, an unsigned change has its checks run here, and is judged. With `checks-only`, this step only runs
      the checks, and hands on their results.
    default: "false"
  prepare:
    description: Commands that the checks need first, such as `npm ci`, one on each line. They get no key.
  results:
    description: The `results` of a `checks-only` job. With them, this step runs none of the change's code.
    default: none
  author:
    description: The model that did the work, so that another family judges it. The default is that of the branch's runs.
  timeout:
    description: The seconds that each command may take, and the validator.
    default: "900"
  path:
    description: Where actions/checkout put the repository, if it was given a `path`.
    default: .
  token:
    description: Fetches the history that a shallow clone lacks.
    default: ${{ github.token }}

outputs:
  signed:
    description: "`true` or `false`."
    value: ${{ steps.check.outputs.signed }}
  run-url:
    description: The page of the run that signed the change, or that holds it up.
    value: ${{ steps.check.outputs.run-url }}
  results:
    description: With `checks-only`, what the checks gave.
    value: ${{ steps.check.outputs.results }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      working-directory: ${{ inputs.path }}
      # Without `exec`, this shell would stay, with the key in its variables.
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_VALIDATE: ${{ inputs.validate }}
        INPUT_PREPARE: ${{ inputs.prepare }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_AUTHOR: ${{ inputs.author }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_TOKEN: ${{ inputs.token }}
