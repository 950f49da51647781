#!/bin/sh
# Prints a line in which %s stands for the commit that is being built. Maven runs it: print-commit.sh LINE
# The repository is named, so that sources which lie inside another project's checkout do not take its commit.
cd "$(dirname "$0")/.." || exit
commit=$(git --git-dir=.git describe --always --abbrev=40 --exclude='*' --dirty 2>/dev/null) || commit=unknown
echo "$1" | sed "s/%s/$commit/"
