#!/usr/bin/env bash
# A two-node Slurm cluster for tests, in a network namespace that has only loopback. Run it as root, after
# install-test-tools.sh. `test-engines.sh` starts one, and a test that breaks a cluster starts its own.
#
#   test-cluster.sh start DIR [SETTING...]   DIR is a short path that does not exist yet; each SETTING joins slurm.conf
#   test-cluster.sh kill DIR PART            PART is controller, n1 or n2; a node's jobs die with it
#   test-cluster.sh revive DIR PART
#   test-cluster.sh run DIR COMMAND...       runs a command where sbatch and squeue reach the cluster
#   test-cluster.sh stop DIR
set -euo pipefail
verb=$1 dir=$(realpath -m "$2")
shift 2
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
inside() { env -i PATH="$PATH" SLURM_CONF="$SLURM_CONF" nsenter --net="$dir/net" "$@"; }

configure() {
  local host
  host=$(hostname -s)
  cat <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/controller
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/controller.pid
SlurmdPidFile=$dir/%n.pid
SlurmctldLogFile=$dir/controller.log
SlurmdLogFile=$dir/%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MailProg=/bin/true
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=16821 CPUs=4 RealMemory=10000
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=16822 CPUs=4 RealMemory=10000
PartitionName=main Nodes=n1,n2 Default=YES State=UP
CONF
  printf '%s\n' "$@"
}

revive() {
  if [[ $1 == controller ]]; then inside slurmctld; else inside slurmd -N "$1"; fi
}

descendants_of() {
  local child
  for child in $(pgrep -P "$1"); do
    echo "$child"
    descendants_of "$child"
  done
}

# A node's jobs are no children of its daemon. Each has a supervisor that holds the node's log open.
processes_of() {
  local link pid
  cat "$dir/$1.pid" 2>/dev/null || true
  for link in $(find /proc/[0-9]*/fd -lname "$dir/$1.log" 2>/dev/null); do
    pid=${link#/proc/} pid=${pid%%/*}
    [[ $(cat "/proc/$pid/comm" 2>/dev/null) == slurmstepd ]] && echo "$pid" && descendants_of "$pid"
  done
  true
}

end() {
  local pids
  pids=$(processes_of "$1")
  rm -f "$dir/$1.pid"
  # shellcheck disable=SC2086
  [[ -z $pids ]] || kill -KILL $pids 2>/dev/null || true
}

start() {
  mkdir -m 755 "$dir" "$dir"/{controller,n1,n2}
  (umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
  configure "$@" >"$SLURM_CONF"
  printf 'CgroupAutomount=no\nConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n' >"$dir/cgroup.conf"
  touch "$dir/net"
  unshare --net="$dir/net" ip link set lo up
  # The resolver gives Slurm no address while 127.0.0.1 is the only one.
  inside ip address add 127.0.0.2/8 dev lo
  inside munged --force --key-file "$dir/munge.key" --socket "$dir/munge.sock" --pid-file "$dir/munge.pid" \
    --log-file "$dir/munge.log" --seed-file "$dir/munge.seed"
  for part in controller n1 n2; do revive $part; done
  for _ in $(seq 150); do
    [[ $(inside sinfo --noheader --states idle --format %D) == 2 ]] && return
    sleep 0.2
  done
  tail "$dir"/*.log >&2
  exit 1
}

stop() {
  [[ -f $SLURM_CONF ]] || return 0
  for part in n1 n2 controller munge; do end $part; done
  umount "$dir/net"
  rm -rf "$dir"
}

case $verb in
start | stop | revive) "$verb" "$@" ;;
kill) end "$1" ;;
run) exec nsenter --net="$dir/net" "$@" ;;
*) echo "Usage: $0 start|stop|kill|revive|run DIR" >&2 && exit 2 ;;
esac
