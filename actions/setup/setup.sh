#!/usr/bin/env bash
# The setup action's one step. Other composite actions run it too; its variables are the action's inputs.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
wanted=${MINIWDL_VERSION:-auto}
home=$(mktemp -d "$RUNNER_TEMP/benchlock-setup-XXXXXX")

stop() {
  echo "::error title=$2::$3"
  exit "$1"
}

needs_miniwdl() {
  local present=${BENCHLOCK_MINIWDL:-miniwdl}
  case $wanted in
  none) return 1 ;;
  auto) ! command -v "$present" >/dev/null ;;
  *) [[ $("$present" --version 2>/dev/null | head -n 1) != "miniwdl v$wanted" ]] ;;
  esac
}

[[ $wanted =~ ^(auto|none|[0-9]+\.[0-9]+\.[0-9]+)$ ]] ||
  stop 2 usage "The input miniwdl must be auto, none or a version such as 1.13.1."

# Only these two programs go on PATH: the job's own Python must stay as it is.
mkdir "$home/bin"
printf '#!/usr/bin/env bash\nexec node %q "$@"\n' "$root/bin/benchlock.js" >"$home/bin/benchlock"
chmod +x "$home/bin/benchlock"
if needs_miniwdl; then
  # Isolated mode, so that a folder of the checkout named `venv` or `pip` is not run in their place.
  { python3 -I -m venv "$home/miniwdl" &&
    "$home/miniwdl/bin/python" -I -m pip install --quiet --disable-pip-version-check "miniwdl==${wanted/auto/1.13.1}"; } ||
    stop 4 miniwdl_missing "miniwdl could not be installed. The runner needs python3, its venv module and a package index."
  ln -s "$home/miniwdl/bin/miniwdl" "$home/bin/miniwdl"
  export BENCHLOCK_MINIWDL=$home/bin/miniwdl
  echo "BENCHLOCK_MINIWDL=$BENCHLOCK_MINIWDL" >>"$GITHUB_ENV"
fi
echo "$home/bin" >>"$GITHUB_PATH"

mapfile -t sources < <(sed -E 's/^[[:space:]]+|[[:space:]]+$//g; /^$/d' <<<"${IMAGE_SOURCES:-}")
if ((${#sources[@]} > 0)); then
  "$home/bin/benchlock" images pull --isolation "${ISOLATION:-auto}" ${CONFIG:+--config "$CONFIG"} -- "${sources[@]}"
fi
