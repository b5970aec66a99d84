#!/usr/bin/env bash
# Fetches the server's own command, which therefore fits it, and hands the check over to that.
set -euo pipefail

fail() {
  echo "::error title=Countersign::$1"
  printf '### Countersign: not checked\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  echo "signed=false" >>"$GITHUB_OUTPUT"
  exit 2
}

is_fork() {
  node -e '
    const { head, base } = JSON.parse(fs.readFileSync(process.env.GITHUB_EVENT_PATH)).pull_request ?? {};
    process.exit(head?.repo?.full_name === base?.repo?.full_name ? 1 : 0);'
}

url=${INPUT_URL:-}
key=${INPUT_KEY:-}
token=${INPUT_TOKEN:-}
unset INPUT_KEY INPUT_TOKEN COUNTERSIGN_KEY

command -v node >/dev/null || fail "This runner has no Node. Put actions/setup-node before this step."
if [ "${INPUT_VALIDATE:-}" = checks-only ]; then
  # A fork's change is never validated, so its checks are of no use. The next job says why.
  if is_fork; then exit 0; fi
elif [ -z "$key" ]; then
  if is_fork; then
    fail "This pull request comes from a fork, and GitHub gives it no secrets, so it was not checked. A maintainer can read the change, and push it to a branch of this repository. To pass forks whose work is signed already, run this check on pull_request_target: it runs no code of a fork."
  elif [ "${GITHUB_ACTOR:-}" = "dependabot[bot]" ]; then
    fail "GitHub gives Dependabot only its own secrets. Add the key under the same name as a Dependabot secret."
  fi
  fail "The input 'key' is empty. Make an agent key in Countersign's settings, and save it as a secret of this repository."
fi
case $url in
http://* | https://*) ;;
*) fail "The input 'url' must be your Countersign server's address, starting with https://." ;;
esac

folder=$(mktemp -d "${RUNNER_TEMP:-/tmp}/countersign.XXXXXX")
{ curl --fail --silent --show-error --max-time 120 --retry 3 --output "$folder/cli.tgz" "${url%/}/cli.tgz" &&
  tar -xzf "$folder/cli.tgz" -C "$folder"; } ||
  fail "The server gave no command at /cli.tgz. Check the input 'url', that this runner can reach it, and that it runs Countersign 0.2 or later."

# In a container, the workspace belongs to another user.
settings=${GIT_CONFIG_COUNT:-0}
export "GIT_CONFIG_KEY_$settings=safe.directory" "GIT_CONFIG_VALUE_$settings=$PWD" GIT_CONFIG_COUNT=$((settings + 1))
export COUNTERSIGN_DATA="$folder/data"
exec node "$folder/package/bin/countersign.js" github < <(printf '%s\0%s' "$key" "$token")
