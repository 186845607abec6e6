# shellcheck shell=bash
# What the lab needs of this machine before any TypeScript can run. Sourced by lab/lab.

fail() {
  printf 'lab: %s\n' "$@" >&2
  exit 1
}

require_root() {
  ((EUID == 0)) || fail 'this needs root, to create namespaces, mounts and cgroups'
}

# Reports all missing prerequisites at once.
check_machine() {
  local missing=() controller
  ((EUID == 0)) || missing+=('needs root, to create namespaces, mounts and cgroups')
  [[ $(uname -sm) == 'Linux x86_64' ]] || missing+=('needs Linux on x86_64')
  command -v micromamba >/dev/null || missing+=('needs micromamba on PATH')
  command -v apt-get >/dev/null || missing+=('needs Debian or a relative: apt-get is missing')
  for controller in cpu cpuset memory pids; do
    [[ -e /sys/fs/cgroup/$controller/tasks ]] || grep -qsw "$controller" /sys/fs/cgroup/cgroup.controllers ||
      missing+=("needs the $controller cgroup controller")
  done
  if ((EUID == 0)); then
    mkdir -p "$LAB_CACHE"
    if unshare --net --mount --pid --fork true 2>/dev/null; then
      overlay_works || missing+=("needs overlayfs, and LAB_CACHE ($LAB_CACHE) on a file system that is not an overlay")
    else
      missing+=('needs to create network, mount and PID namespaces')
    fi
  fi
  ((${#missing[@]} == 0)) || fail "${missing[@]}"
}

overlay_works() {
  local probe status=0
  probe=$(mktemp -d "$LAB_CACHE/probe.XXXXXX")
  mkdir "$probe"/{lower,upper,work,root}
  unshare --mount mount -t overlay overlay -o "lowerdir=$probe/lower,upperdir=$probe/upper,workdir=$probe/work" \
    "$probe/root" 2>/dev/null || status=1
  rm -rf "$probe"
  return $status
}

# These probes need ip and nft, so they run after the packages are installed.
check_network_features() {
  local missing=()
  unshare --net ip link add probe type bridge 2>/dev/null || missing+=('needs bridges in the kernel')
  unshare --net ip link add probe type veth 2>/dev/null || missing+=('needs veth in the kernel')
  unshare --net nft 'add table ip probe; add chain ip probe nat { type nat hook output priority 0; }' 2>/dev/null ||
    missing+=('needs nftables with NAT in the kernel')
  [[ -d /proc/sys/net/bridge ]] || missing+=('needs br_netfilter in the kernel: modprobe br_netfilter')
  ((${#missing[@]} == 0)) || fail "${missing[@]}"
}

provide_debian_packages() {
  local pair packages=()
  for pair in debootstrap:debootstrap systemd-nspawn:systemd-container ip:iproute2 nft:nftables ssh:openssh-client \
    zstd:zstd git:git openssl:openssl curl:curl; do
    command -v "${pair%:*}" >/dev/null || packages+=("${pair#*:}")
  done
  if ((${#packages[@]} > 0)); then
    echo "lab: installing ${packages[*]}" >&2
    # A broken third-party source fails the update although Debian's sources work. The installation is the real check.
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
  fi
  check_network_features
}

# conda_prefix NAME SPEC… sets $prefix to a cached conda-forge environment.
conda_prefix() {
  local key
  key=$(sha256sum <<<"$*")
  prefix=$LAB_CACHE/$1-${key:0:12}
  [[ -e $prefix.complete ]] && return
  command -v micromamba >/dev/null || fail 'needs micromamba on PATH'
  mkdir -p "$LAB_CACHE" || fail "cannot write to $LAB_CACHE; set LAB_CACHE to another folder"
  (
    flock 9
    [[ -e $prefix.complete ]] && exit
    echo "lab: installing ${*:2}" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2
    touch "$prefix.complete"
  ) 9>"$prefix.lock"
}

provide_node() {
  # The hosts run this Node too, and unpack image archives with the zstd beside it.
  conda_prefix node nodejs=24 zstd
  export LAB_NODE=$prefix PATH=$prefix/bin:$PATH
}

provide_node_modules() {
  local checkout=${lab:?}/..
  node "$lab/cache/modules-are-current.ts" "$checkout" && return
  echo 'lab: installing npm packages' >&2
  (cd "$checkout" && npm ci --no-audit --no-fund --loglevel=error >&2)
}
