# shellcheck shell=bash
# Part of ./smc: installs missing packages on Debian and Ubuntu, and names them elsewhere.
# shellcheck disable=SC2154 # ./smc defines the variables.

has() {
    command -v "$1" >/dev/null
}

# Whether the user allows it. Under CI nobody can be asked, and elsewhere no terminal means no. may_sudo PACKAGE...
may_sudo() {
    local answer
    [ "${CI-}" != true ] || return 0
    { : </dev/tty; } 2>/dev/null || return 1
    read -r -p "smc: install $* with sudo apt-get? [y/N] " answer </dev/tty || return 1
    [[ ${answer,,} =~ ^y(es)?$ ]]
}

# Returns non-zero, having said what to do, if it cannot install them. install_packages PACKAGE...
install_packages() {
    [ $# -gt 0 ] || return 0
    if ! has apt-get; then
        echo "smc: install what your distribution has for these Debian packages: $*" >&2
        return 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300) packages=("$@")
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    if [ "${apt[0]}" != sudo ] || { has sudo && may_sudo "$@"; }; then
        echo "smc: installing with apt-get: $*" >&2
        # One unreachable source fails the update, though the others may have all that is needed.
        "${apt[@]}" update >&2 || true
        # Where the default JDK is older than 17, that release is packaged beside it.
        if apt-cache show openjdk-17-jdk-headless 2>/dev/null | grep '^Filename:' >/dev/null; then
            packages=("${packages[@]/default-jdk-headless/openjdk-17-jdk-headless}")
        fi
        "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null && return
    fi
    echo "smc: some packages are missing; as root, run: apt-get install ${packages[*]}" >&2
    return 1
}

has_jdk() {
    local version
    version=$("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1) || return 1
    [[ $version =~ javac\ ([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 17 ]
}

has_header() {
    echo "#include <$1>" | ${CC:-cc} -fsyntax-only -x c - 2>/dev/null
}

need_build_tools() {
    local missing=() optional=()
    [ "$(uname -s)" = Linux ] || fail "this project needs Linux"
    if ! has_jdk; then
        [ -z "${JAVA_HOME-}" ] || fail "JAVA_HOME is $JAVA_HOME, which is not a JDK of version 17 or later"
        missing+=(default-jdk-headless)
    fi
    has mvn || missing+=(maven)
    has_header stdio.h || missing+=(gcc libc6-dev)
    # Without these headers the build leaves RDMA out, and warns.
    has_header infiniband/verbs.h || optional+=(libibverbs-dev)
    install_packages "${missing[@]}" "${optional[@]}" || [ ${#missing[@]} = 0 ] || exit 1
    has_jdk || fail "javac is older than 17; set JAVA_HOME to a later JDK"
}

# For a program whose package has the same name. need_program NAME
need_program() {
    has "$1" || install_packages "$1" || exit 1
}

need_stand_in_packages() {
    local missing=()
    has ss || missing+=(iproute2)
    has ibv_rc_pingpong || missing+=(ibverbs-utils)
    install_packages "${missing[@]}"
}

need_lab_packages() {
    local package missing=()
    # The lab has no guests for other processors, and says so itself.
    [ "$(uname -m)" = x86_64 ] || return 1
    for package in $("$lab" packages) tshark; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    install_packages "${missing[@]}"
}
