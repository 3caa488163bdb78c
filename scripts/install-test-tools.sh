#!/usr/bin/env bash
# Installs every program that the tests and benchmarks use, on Debian 12 or Ubuntu 24.04. Run it as root, with
# micromamba on PATH. It installs only what is absent, and starts no service.
#
# Programs that do not come from apt are linked into $BENCHLOCK_TOOLS/links: put that folder on PATH.
set -euo pipefail

tools=${BENCHLOCK_TOOLS:-/opt/benchlock-tools}
node24=${BENCHLOCK_NODE24:-/opt/benchlock-node24}
PATH=$PATH:/usr/sbin:/sbin

# Each is `package` or `package:program`. A program that the machine has from elsewhere, such as Docker's own build on
# a hosted runner, stands for its package.
apt_packages=(
  age:age bcftools bedtools bubblewrap:bwrap bwa bzip2:bzip2 chromium:chromium docker.io:dockerd fastqc fonts-dejavu-core
  freebayes git:git hyperfine:hyperfine iproute2:ip mawk munge openssl:openssl podman:podman poppler-utils procps
  runc:runc samtools slirp4netns slurm-client slurmctld slurmd squashfs-tools tabix time uidmap xz-utils:xz zip:zip
  zstd:zstd
)
# Each is `package=version:program`.
conda_packages=(
  act=0.2.87:act actionlint=1.7.12:actionlint bagit=1.9.0:bagit.py cosign=3.0.4:cosign miniwdl=1.13.1:miniwdl
  zizmor=1.23.1:zizmor
)

has_package() {
  if [[ $1 == *:* ]]; then
    command -v "${1#*:}" >/dev/null
  else
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  fi
}

install_from_apt() (
  # Packages ask this file whether they may start their services.
  policy=/usr/sbin/policy-rc.d
  if [[ -e $policy ]]; then
    mv "$policy" "$policy.kept"
    trap 'mv "$policy.kept" "$policy"' EXIT
  else
    trap 'rm "$policy"' EXIT
  fi
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod 755 "$policy"
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
)

install_from_conda() {
  local prefix=$1 verb=create
  shift
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $*. Put it on PATH and run this again." >&2
    exit 4
  fi
  [[ -d $prefix/conda-meta ]] && verb=install
  micromamba "$verb" -y -q -p "$prefix" --override-channels -c conda-forge "$@"
}

# Its package would enable a service on every interface, so it is only unpacked.
unpack_registry() (
  download=$(mktemp -d)
  trap 'rm -r "$download"' EXIT
  chmod 777 "$download"
  cd "$download"
  apt-get download -qq docker-registry
  dpkg-deb -x ./*.deb files
  install -m 755 files/usr/bin/docker-registry "$tools/bin/"
)

absent=()
for entry in "${apt_packages[@]}"; do has_package "$entry" || absent+=("${entry%:*}"); done
if ((${#absent[@]})) || [[ ! -x $tools/bin/docker-registry ]]; then apt-get update -qq; fi
if ((${#absent[@]})); then install_from_apt "${absent[@]}"; fi

absent=()
for entry in "${conda_packages[@]}"; do [[ -x $tools/bin/${entry#*:} ]] || absent+=("${entry%:*}"); done
if ((${#absent[@]})); then install_from_conda "$tools" "${absent[@]}"; fi
[[ -x $node24/bin/node ]] || install_from_conda "$node24" nodejs=24
[[ -x $tools/apptainer/bin/apptainer ]] || install_from_conda "$tools/apptainer" apptainer=1.4.5
[[ -x $tools/bin/docker-registry ]] || unpack_registry

# Links, so that the environment's own Python and OpenSSL do not shadow the system's.
mkdir -p "$tools/links"
for program in "${conda_packages[@]#*:}" docker-registry; do ln -sfn "$tools/bin/$program" "$tools/links/$program"; done
ln -sfn "$tools/apptainer/bin/apptainer" "$tools/links/apptainer"
