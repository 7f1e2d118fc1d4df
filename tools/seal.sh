#!/bin/sh
# Usage: seal.sh RAW.a SEALED.a, with CROSS as the binutils' prefix.
#
# A raw Rust archive exports weak copies of sqrt, fmod and others, which would replace the
# program's own. The sealed one exports only the functions of dvs.h. Sections stay apart, so that
# --gc-sections can drop what a program does not call.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
grep -oE '\bdvs_[a-z0-9_]+\(' "$(dirname "$0")/../include/dvs.h" | tr -d '(' | sort -u >"$work/names"
# shellcheck disable=SC2046
"${CROSS:-}ld" -r --gc-sections --unique $(sed 's/^/-u /' "$work/names") "$1" -o "$work/dvs.o"
"${CROSS:-}objcopy" --keep-global-symbols="$work/names" --strip-debug -R .llvmbc -R .llvmcmd "$work/dvs.o"
"${CROSS:-}ar" rcs "$work/sealed.a" "$work/dvs.o"
mv "$work/sealed.a" "$2"
