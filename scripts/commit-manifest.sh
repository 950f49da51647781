#!/bin/sh
# Prints the line of each jar's manifest that names the commit. Maven runs it.
# The repository is named, so that sources which lie inside another project's checkout do not take its commit.
cd "$(dirname "$0")/.." || exit
commit=$(git --git-dir=.git describe --always --abbrev=40 --exclude='*' --dirty 2>/dev/null) || commit=unknown
echo "Git-Commit: $commit"
