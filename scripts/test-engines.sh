#!/usr/bin/env bash
# Starts or stops the container engines and the Slurm cluster that the tests use. Run it as root, after install-test-tools.sh:
#
#   eval "$(scripts/test-engines.sh start)"    # prints the variables that tests read; a second call only prints them
#   scripts/test-engines.sh stop
#
# Docker and Podman get stores of their own under $BENCHLOCK_ENGINES. No registry is needed: the images are made of
# this machine's packages. The ordinary user is whoever called sudo, or else `benchlock-test`, which is created.
set -euo pipefail

state=${BENCHLOCK_ENGINES:-/var/tmp/benchlock-engines}
tools=${BENCHLOCK_TOOLS:-/opt/benchlock-tools}
cluster=$(dirname "$0")/test-cluster.sh
user=${SUDO_USER:-root}
[[ $user == root ]] && user=benchlock-test
PATH=$PATH:/usr/sbin:/sbin
export DOCKER_HOST=unix://$state/docker.sock CONTAINERS_CONF=$state/containers.conf
unset DOCKER_CONTEXT

# Podman cannot clean up after a container when its runtime folder's path is longer than 50 characters.
if ((${#state} > 30)); then
  echo "BENCHLOCK_ENGINES must be a path of at most 30 characters." >&2
  exit 2
fi

home_of() {
  if [[ $1 == root ]]; then echo "$state/root"; else echo "$state/user"; fi
}

# Runs Podman as root or as the ordinary user, each with a store of their own.
podman_as() {
  local name=$1 home
  home=$(home_of "$name")
  shift
  (cd / && setpriv --reuid "$name" --regid "$(id -g "$name")" --clear-groups \
    env -i PATH="$PATH" HOME="$home" XDG_RUNTIME_DIR="$home/run" CONTAINERS_CONF="$CONTAINERS_CONF" \
    CONTAINERS_STORAGE_CONF="$home/storage.conf" podman "$@")
}

docker_pid() {
  local pid
  pid=$(cat "$state/docker.pid" 2>/dev/null) && grep -qsF "$state/docker.pid" "/proc/$pid/cmdline" && echo "$pid"
}

start_docker() {
  # In containerd's store, the default from Docker 29, an image has another ID than Podman gives it.
  echo '{"features": {"containerd-snapshotter": false}}' >"$state/daemon.json"
  rm -f "$state/docker.pid"
  setsid dockerd --config-file "$state/daemon.json" --host "$DOCKER_HOST" --group "$(id -gn "$user")" \
    --data-root "$state/docker" --exec-root "$state/exec" --pidfile "$state/docker.pid" \
    --containerd-namespace benchlock-test --containerd-plugins-namespace benchlock-test-plugins \
    --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
    </dev/null >"$state/docker.log" 2>&1 &
  for _ in $(seq 300); do
    docker version >/dev/null 2>&1 && return
    sleep 0.1
  done
  tail "$state/docker.log" >&2
  exit 4
}

configure_podman() {
  printf '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\n' >"$CONTAINERS_CONF"
  for name in root "$user"; do
    home=$(home_of "$name")
    install -d -m 700 -o "$name" "$home" "$home/run"
    printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrunroot = "%s"\n' \
      "$home/store" "$home/run/store" >"$home/storage.conf"
  done
}

# Prints the files of the packages that match the patterns, and the libraries that those files load.
files_of() {
  local files
  files=$(dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' "$@" | sed -n 's/^installed //p' | xargs dpkg -L |
    grep '^/.' | grep -Ev '^/usr/share/(doc|man|info|locale|lintian)|/jmods/|/src\.zip$')
  echo "$files"
  grep -E '/s?bin/|\.so(\.|$)' <<<"$files" | { xargs -d '\n' ldd 2>/dev/null || true; } | grep -oP '\s\K/\S+(?= \(0x)'
}

# Adds what links lead to, and spells each path without links among its folders.
with_link_targets() {
  perl -MCwd=realpath -MFile::Basename -lne '
    for (my $path = $_; defined $path and lstat $path;) {
      my $folder = realpath(dirname $path) =~ s{/$}{}r;
      $path = "$folder/" . basename $path;
      last if $seen{$path}++;
      print substr $path, 1;
      $path = readlink $path;
      $path = "$folder/$path" if defined $path and $path !~ m{^/};
    }'
}

# Makes the image benchlock-test/NAME from a shell, the usual commands and the given packages.
import_image() {
  local image=benchlock-test/$1 id
  shift
  if ! docker image inspect "$image" >/dev/null 2>&1; then
    {
      printf '%s\n' /bin /lib /lib64 /sbin /tmp /usr/bin/{awk,sh,setsid,which}
      [[ $* == *jre* ]] && echo /usr/bin/java
      files_of bash dash coreutils findutils grep gzip mawk sed tar "$@"
    } | with_link_targets | sort | tar -C / -c --no-recursion -T - |
      docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' --change 'ENV FROM_IMAGE=yes' - "$image" >/dev/null
  fi
  id=$(docker image inspect --format '{{.Id}}' "$image")
  for name in root "$user"; do
    podman_as "$name" image exists "$id" || docker save "$image" | podman_as "$name" load --quiet >/dev/null
  done
  echo "$id"
}

start() {
  install -d -m 755 "$state"
  id "$user" >/dev/null 2>&1 || useradd --no-create-home --home-dir "$state/user" --shell /usr/sbin/nologin "$user"
  install -d -m 755 -o "$user" "$state/sif"
  docker_pid >/dev/null || start_docker
  [[ -d $state/slurm ]] || "$cluster" start "$state/slurm" >&2
  configure_podman
  shopt -s inherit_errexit
  callers=$(import_image callers bcftools freebayes)
  pipeline=$(import_image pipeline bwa samtools freebayes bcftools)
  samtools=$(import_image samtools samtools)
  fastqc=$(import_image fastqc fastqc 'openjdk-*-jre*' 'perl-base' 'perl-modules-*' 'libperl5*' fontconfig-config \
    libfontconfig1 fonts-dejavu-core \
    lib{commons-{compress,io,lang3,logging,math3},htsjdk,jbzip2,sis-base,sis-jhdf5,snappy,xz}-java)
  printf 'export %s=%q\n' \
    DOCKER_HOST "$DOCKER_HOST" CONTAINERS_CONF "$CONTAINERS_CONF" \
    CONTAINERS_STORAGE_CONF "$(home_of "${SUDO_USER:-root}")/storage.conf" \
    BENCHLOCK_TEST_USER "$user" BENCHLOCK_TEST_USER_HOME "$state/user" BENCHLOCK_TEST_IMAGE_CALLERS "$callers" \
    BENCHLOCK_TEST_IMAGE_SAMTOOLS "$samtools" BENCHLOCK_TEST_IMAGE_FASTQC "$fastqc" BENCHLOCK_SIF_DIR "$state/sif" \
    BENCHLOCK_TEST_CLUSTER "$state/slurm" BENCHLOCK_TEST_IMAGE_PIPELINE "$pipeline"
  if [[ $user == "${SUDO_USER:-}" ]]; then printf 'export XDG_RUNTIME_DIR=%q\n' "$state/user/run"; fi
  printf 'export PATH=$PATH:%q\n' "$tools/links"
}

stop() {
  "$cluster" stop "$state/slurm"
  [[ -f $state/daemon.json ]] || return 0
  if pid=$(docker_pid); then
    kill "$pid"
    while docker_pid >/dev/null; do sleep 0.1; done
  fi
  for name in root "$user"; do podman_as "$name" rm --all --force --time 0 >/dev/null || true; done
  # Ends the process with which Podman keeps an ordinary user's namespace alive.
  podman_as "$user" system migrate || true
  findmnt -rno TARGET | { grep "^$state/" || true; } | sort -r | xargs -r umount
  rm -rf --one-file-system "$state"
}

case ${1:-} in
start | stop) "$1" ;;
*)
  echo "Usage: $0 start|stop" >&2
  exit 2
  ;;
esac
