#!/bin/sh
# Compiles the JNI libraries. Maven runs it: build.sh JAVA_HOME JNI_HEADER_DIR OUTPUT_DIR
set -eu
java_home=$1 headers=$2 output=$3
sources=$(dirname "$0")
mkdir -p "$output"

# compile COMPILER ARCH NAME SOURCE [LINKER_ARGUMENT...]
compile() {
    compiler=$1 library=$output/lib$3_$2.so source=$sources/$4
    shift 4
    $compiler -std=gnu11 -O2 -Wall -Wextra -Werror -fPIC -fvisibility=hidden -shared -s \
        -I"$java_home/include" -I"$java_home/include/linux" -I"$headers" -o "$library" "$source" "$@"
}

cc=${CC:-cc}
# Netty's names for architectures, which its loader looks for.
arch=$(uname -m | sed 's/^aarch64$/aarch_64/')

compile "$cc" "$arch" netty_smc_linux linux.c
if [ "$arch" != aarch_64 ] && command -v aarch64-linux-gnu-gcc >/dev/null; then
    compile aarch64-linux-gnu-gcc aarch_64 netty_smc_linux linux.c
fi
