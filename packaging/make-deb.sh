#!/bin/sh
# Packs WORK/root, which `make install` has filled, as a Debian package in the folder OUT.
# Usage: make-deb.sh WORK OUT
set -eu
umask 022

work=$1
out=$2
root=$work/root
version=$(sed -n 's/^#define TOPPLE_VERSION "\(.*\)"$/\1/p' cli/version.h)
architecture=$(dpkg --print-architecture)
maintainer=$(printf '%s <%s>' "${DEBFULLNAME:-Local build}" "${DEBEMAIL:-root@localhost}" | sed 's|[/&\\]|\\&|g')

strip --strip-unneeded "$root/usr/bin/topple"
find "$root/usr/share/man" -type f -exec gzip -9n {} +

# dpkg-shlibdeps works only where there is a debian/control.
mkdir -p "$work/debian" "$root/DEBIAN"
printf 'Source: topple\n\nPackage: topple\nArchitecture: any\n' >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O root/usr/bin/topple)

sed -e "s/@VERSION@/$version/" -e "s/@ARCHITECTURE@/$architecture/" -e "s/@MAINTAINER@/$maintainer/" \
    -e "s/@SIZE@/$(du -sk "$root/usr" | cut -f1)/" -e "s/@DEPENDS@/${depends#shlibs:Depends=}/" \
    packaging/control >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$out/topple_${version}_$architecture.deb"
