#!/usr/bin/env bash
# seal.sh start COMMAND...: runs COMMAND, as root, in namespaces where a kubelet can't reach or
# change this machine. When COMMAND ends, the kernel ends all that it started and drops their mounts.
set -euo pipefail
cgroups=/sys/fs/cgroup

is_cgroup_v2() { [[ -f $cgroups/cgroup.controllers ]]; }

# Pods' cgroups would outlive them, so they all go under one that is removed afterwards.
start() {
  if is_cgroup_v2; then
    exec systemd-run --quiet --scope --property=Delegate=yes unshare --cgroup --mount "$0" enter "$@"
  fi
  local controllers path hierarchy parent
  groups=()
  trap '((${#groups[@]} == 0)) || find "${groups[@]}" -depth -type d -delete' EXIT
  while IFS=: read -r _ controllers path; do
    hierarchy=${controllers#name=}
    hierarchy=$cgroups/${hierarchy:-unified}
    [[ -d $hierarchy ]] || continue
    parent=$hierarchy${path%/}
    mkdir "$parent/quintet-node-$$"
    groups+=("$parent/quintet-node-$$")
    if [[ $controllers == cpuset ]]; then
      cat "$parent/cpuset.cpus" >"${groups[-1]}/cpuset.cpus"
      cat "$parent/cpuset.mems" >"${groups[-1]}/cpuset.mems"
    fi
    # By default, a busy machine would give the whole node the share of one process.
    if [[ -f ${groups[-1]}/cpu.shares ]]; then echo 16384 >"${groups[-1]}/cpu.shares"; fi
  done </proc/self/cgroup
  (
    for group in "${groups[@]}"; do echo "$BASHPID" >"$group/cgroup.procs"; done
    exec unshare --cgroup --mount "$0" enter "$@"
  )
}

# Mounted anew, each hierarchy shows our cgroup as its root.
enter() {
  local hierarchies path type options controller
  hierarchies=$(awk -v top=$cgroups '$3 ~ /^cgroup/ && index($2, top) == 1 {print $2, $3, $4}' /proc/mounts)
  if is_cgroup_v2; then
    umount --recursive $cgroups
    mount -t cgroup2 cgroup $cgroups
    # Only a cgroup with no process can hand its controllers down.
    mkdir $cgroups/node
    echo $$ >$cgroups/node/cgroup.procs
    for controller in $(<$cgroups/cgroup.controllers); do
      echo "+$controller" >$cgroups/cgroup.subtree_control
    done
  else
    umount --recursive $cgroups
    mount -t tmpfs tmpfs $cgroups
    while read -r path type options; do
      mkdir "$path"
      mount -t "$type" -o "$options" cgroup "$path"
    done <<<"$hierarchies"
  fi
  QUINTET_NODE_PID=$$ exec unshare --net --pid --uts --ipc --fork --kill-child --mount-proc "$0" furnish "$@"
}

furnish() {
  local key
  mount --make-rshared /
  mount -t tmpfs -o mode=755 tmpfs /run
  mount -t tmpfs tmpfs /var/log
  mkdir /run/tmp /run/lib /run/lib-work
  mount -t overlay -o lowerdir=/var/lib,upperdir=/run/lib,workdir=/run/lib-work overlay /var/lib
  # The kubelet writes these settings, which no namespace covers: it gets copies.
  for key in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} kernel/keys/root_max{keys,bytes}; do
    cat "/proc/sys/$key" >"/run/${key//\//.}"
    mount --bind "/run/${key//\//.}" "/proc/sys/$key"
  done

  echo "$QUINTET_NODE_NAME" >/proc/sys/kernel/hostname
  printf '127.0.0.1 localhost\n%s %s\n' "$QUINTET_NODE_ADDRESS" "$QUINTET_NODE_NAME" >/run/hosts
  mount --bind /run/hosts /etc/hosts
  ip link set lo up
  ip link add node0 up type bridge
  ip address add "$QUINTET_NODE_ADDRESS/24" dev node0
  echo 1 >/proc/sys/net/ipv4/ip_forward

  # No exec: as the first process, this shell must collect the orphans.
  TMPDIR=/run/tmp "$@" || exit
}

# The later steps would wreck the machine if they were run by hand, outside their namespaces.
if [[ ${1:-} == start ]]; then
  QUINTET_OUTER_MOUNTS=$(readlink /proc/self/ns/mnt)
  export QUINTET_OUTER_MOUNTS
  start "${@:2}"
elif [[ -n ${QUINTET_OUTER_MOUNTS:-} && $(readlink /proc/self/ns/mnt) != "$QUINTET_OUTER_MOUNTS" ]]; then
  case $1 in
    enter) enter "${@:2}" ;;
    furnish) furnish "${@:2}" ;;
  esac
else
  echo "usage: seal.sh start COMMAND..." >&2
  exit 2
fi
