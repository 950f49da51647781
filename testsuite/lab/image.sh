# shellcheck shell=bash disable=SC2154
# What a guest boots: a Debian kernel, which is cached and never installed, and an initramfs. Sourced by lab.

readonly PACKAGES=(qemu-system-x86 busybox-static cpio kmod xz-utils iproute2 util-linux
    libibverbs1 ibverbs-providers ibverbs-utils procps nftables)
readonly MODULES=(virtio_pci virtio_net 9pnet_virtio 9p overlay dummy crc32_generic ib_uverbs rdma_rxe
    sch_ingress cls_u32 act_gact sch_prio sch_netem tcp_diag veth nft_chain_nat nft_nat nft_masq nft_redir smc)
# Soft-RoCE in 6.1 misreports queue pair states and loses completion events.
readonly OLDEST_KERNEL=6.12

cache=${XDG_CACHE_HOME:-$HOME/.cache}/netty-transport-smc/lab
kernel=$cache/kernel-$(echo "${MODULES[*]} ${LAB_KERNEL_DEB-}" | cksum | cut -d ' ' -f 1)

# Returns only if guests can be started.
check_lab() {
    local tool cure="install these Debian packages: ${PACKAGES[*]}"
    [ "$(uname -sm)" = 'Linux x86_64' ] ||
        fail "$UNAVAILABLE" "guests run the host's programs, so the host must be Linux on x86-64"
    for tool in qemu-system-x86_64 busybox cpio depmod modprobe xz ip rdma tc ss setpriv flock dpkg-deb; do
        command -v $tool >/dev/null || fail "$UNAVAILABLE" "$tool is missing; $cure"
    done
    ! ldd "$(command -v busybox)" >/dev/null 2>&1 || fail "$UNAVAILABLE" "busybox is not the static build; $cure"
    [ -e /etc/libibverbs.d/rxe.driver ] || fail "$UNAVAILABLE" "libibverbs has no Soft-RoCE provider; $cure"
    [[ $(qemu-system-x86_64 -netdev help) == *stream* ]] || fail "$UNAVAILABLE" "QEMU must be 7.2 or later"
    if [ ! -d "$kernel" ]; then
        mkdir -p "$cache" || fail "$UNAVAILABLE" "cannot create $cache; set XDG_CACHE_HOME to a writable folder"
        (
            flock 9
            [ -d "$kernel" ] || fetch_kernel
        ) 9>"$cache/lock"
    fi
}

# Prints the package that holds a recent enough kernel, if apt knows one.
kernel_package() {
    local meta package
    for meta in "linux-image-$OLDEST_KERNEL-amd64" linux-image-amd64; do
        package=$(LC_ALL=C apt-cache depends $meta 2>/dev/null | awk '/Depends: linux-image-[0-9]/ { print $2 }') || true
        if [ -n "$package" ] && dpkg --compare-versions "${package#linux-image-}" ge $OLDEST_KERNEL; then
            echo "$package"
            return
        fi
    done
}

# Keeps the kernel, and the modules that guests load, numbered in the order of their dependencies.
fetch_kernel() {
    local deb=${LAB_KERNEL_DEB-} package root version module name count=100
    scratch=$(mktemp -d "$cache/fetch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    if [ -z "$deb" ]; then
        package=$(kernel_package)
        [ -n "$package" ] || fail "$UNAVAILABLE" "apt knows no Debian kernel of $OLDEST_KERNEL or later;\
 run apt-get update, or set LAB_KERNEL_DEB to such a linux-image package file"
        echo "lab: fetching $package into $cache" >&2
        (cd "$scratch" && apt-get -qq download "$package" 2>log) ||
            fail "$UNAVAILABLE" "cannot download $package; run apt-get update. $(<"$scratch/log")"
        deb=$(echo "$scratch"/*.deb)
    fi
    root=$scratch/root
    dpkg-deb -x "$deb" "$root" || fail "$UNAVAILABLE" "cannot unpack $deb"
    [ -d "$root/lib" ] || ln -s usr/lib "$root/lib"
    version=$(ls "$root/lib/modules")
    depmod -b "$root" "$version"
    mkdir -p "$scratch/kernel/modules"
    modprobe -C /dev/null -d "$root" -S "$version" --show-depends -a "${MODULES[@]}" >"$scratch/order" ||
        fail "$UNAVAILABLE" "Linux $version lacks a module that the lab needs"
    while read -r module; do
        name=$((count++))-${module##*/}
        xz -dcf "$module" >"$scratch/kernel/modules/${name%.xz}"
    done < <(sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' "$scratch/order" | awk '!seen[$0]++')
    cp "$root/boot/vmlinuz-$version" "$scratch/kernel/vmlinuz"
    echo "$version" >"$scratch/kernel/version"
    mv "$scratch/kernel" "$kernel"
}

# Writes FOLDER/initramfs. build_initramfs FOLDER
build_initramfs() {
    mkdir "$1/tree"
    ln -s "$(command -v busybox)" "$lab_home/guest/init" "$kernel/modules" "$1/tree"
    (cd "$1/tree" && find -L . | cpio --quiet --create --dereference --format newc) >"$1/initramfs"
}
