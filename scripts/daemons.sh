#!/usr/bin/env bash
# Sourced by scripts that start servers and agents. It makes the directory $data for their files and logs, and at
# exit stops everything in `daemons` and every pod under $data, and removes it.
shopt -s globstar nullglob

declare -A daemons=() # process ids, by name

# await WHAT COMMAND... waits until the command succeeds.
await() {
  local what=$1 deadline=$((SECONDS + 20))
  shift
  until "$@"; do
    if ((SECONDS >= deadline)); then
      echo "Gave up waiting for $what." >&2
      tail -n 20 "$data"/*.log >&2
      return 1
    fi
    sleep 0.1
  done
}

kill_daemon() {
  kill -KILL "${daemons[$1]}" || true
  wait "${daemons[$1]}" || true
  unset "daemons[$1]"
} 2>/dev/null

# On SIGTERM a shim stops its pod and then removes its shim.pid.
stop_pods() {
  local file files=("$data"/**/pods/*/shim.pid)
  for file in "${files[@]}"; do
    kill -TERM "$(cat "$file")" || rm -f "$file"
  done 2>/dev/null
  ((${#files[@]} == 0))
}

clean_up() {
  local name
  trap '' INT TERM HUP PIPE
  for name in "${!daemons[@]}"; do kill_daemon "$name"; done
  await "the pods to stop" stop_pods
  rm -rf "$data"
}

data=$(mktemp -d -t berth.XXXXXX)
export DOCKER_HOST=unix://$data/no-engine.sock # The machine's containers are left alone.
trap clean_up EXIT
trap 'exit 130' INT TERM HUP PIPE
export BERTH_NAMES=off                         # So is its firewall.
