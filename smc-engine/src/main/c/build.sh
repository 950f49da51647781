#!/bin/sh
# Compiles the JNI libraries. Maven runs it: build.sh JAVA_HOME JNI_HEADER_DIR OUTPUT_DIR
set -eu
java_home=$1 headers=$2 output=$3
sources=$(dirname "$0")
mkdir -p "$output"
rm -f "$output"/*.so

# compile COMPILER ARCH NAME SOURCE [LINKER_ARGUMENT...]
compile() {
    compiler=$1 library=$output/lib$3_$2.so source=$sources/$4
    shift 4
    # Some compilers fortify and guard the stack by default, with symbols and a loader that musl lacks.
    $compiler -std=gnu11 -O2 -Wall -Wextra -Werror -fPIC -fvisibility=hidden -shared -s \
        -U_FORTIFY_SOURCE -fno-stack-protector \
        -I"$java_home/include" -I"$java_home/include/linux" -I"$headers" -o "$library" "$source" "$@"
}

# Whether COMPILER finds headers that are recent enough. has_verbs_headers COMPILER
has_verbs_headers() {
    printf '#include <infiniband/verbs.h>\nstruct ibv_gid_entry entry;\n' | $1 -fsyntax-only -x c - 2>/dev/null
}

# glibc 2.34 moved dlopen from libdl to libc, under a new symbol version that older systems lack. Linking with this
# stand-in instead asks for libdl.so.2 and for no version, which every glibc satisfies. make_libdl COMPILER FILE
make_libdl() {
    printf 'void %s(void) {}\n' dlopen dlclose dlsym dladdr dlerror |
        $1 -shared -nostdlib -Wl,-soname,libdl.so.2 -o "$2" -x c -
}

# build COMPILER ARCH
build() {
    make_libdl "$1" "$headers/libdl_$2.so"
    compile "$1" "$2" smc_linux linux.c "$headers/libdl_$2.so"
    if has_verbs_headers "$1"; then
        compile "$1" "$2" smc_verbs verbs.c "$headers/libdl_$2.so"
    else
        cat >&2 <<END
[WARNING] ************************************************************************
[WARNING] RDMA WAS LEFT OUT of this build for $2: there are no verbs headers.
[WARNING] Install libibverbs-dev or rdma-core-devel (32 or later) and build again.
[WARNING] ************************************************************************
END
    fi
}

own=$(uname -m)
build "${CC:-cc}" "$own"
for arch in x86_64 aarch64; do
    if [ $arch != "$own" ] && command -v $arch-linux-gnu-gcc >/dev/null; then
        build $arch-linux-gnu-gcc $arch
    fi
done
