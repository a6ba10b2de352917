#!/usr/bin/env bash
# Installs, upgrades and demonstrates the reader in an emulated arm64 Debian.
#
#   sudo benchmarks/arm64.sh bookworm|trixie FOLDER
#
# Needs qemu-user-static, mmdebstrap and Linux 6.7, which gives a user namespace its own binfmt_misc.
# Debian lacks Raspberry Pi OS's picamera2 and lgpio, so empty packages stand in for them. systemd
# does not run, so a stand-in systemctl starts the service, as its user, on the simulated rig.
# FOLDER keeps the bootstrapped system for the next time.
set -euo pipefail
release=${1:?give bookworm or trixie} folder=$(realpath -m "${2:?give a folder to work in}")
checkout=$(realpath "$(dirname "$0")/..")
base=$folder/$release root=$folder/$release-installed

if [[ ! ${IN_NAMESPACE-} ]]; then
    # The installer makes a user, so every id is mapped, which only the parent can do.
    # shellcheck disable=SC2016
    IN_NAMESPACE=1 unshare --user --mount sh -c \
        'until grep -q . /proc/self/gid_map; do sleep 0.1; done; exec "$@"' - "$0" "$@" &
    while [[ $(readlink /proc/$!/ns/user) == $(readlink /proc/$$/ns/user) ]]; do sleep 0.1; done
    echo "0 0 65536" | tee /proc/$!/uid_map /proc/$!/gid_map >/dev/null
    wait $!
    exit
fi

mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
grep '^:' /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
export QEMU_CPU=cortex-a72 # a Pi 4's

mkdir -p "$folder"
if [[ ! -d $base ]]; then
    rm -rf --one-file-system "$base.part"
    mmdebstrap --mode=root --arch=arm64 --variant=apt --skip=check/qemu \
        --include=python3-venv,python3-numpy,systemd,passwd "$release" "$base.part"
    mv "$base.part" "$base"
fi
rm -rf --one-file-system "$root"
cp -a "$base" "$root"
cp -L /etc/{hosts,resolv.conf} "$root/etc/"
cp -L /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
mkdir -p "$root"/{checkout,boot/firmware,mnt/usb,run/systemd/system}
echo "[pi5]" >"$root/boot/firmware/config.txt"
git -C "$checkout" archive HEAD | tar -x -C "$root/checkout"
mount --rbind /dev "$root/dev"
mount --rbind /proc "$root/proc"
# LiteRT crashes if this describes the host's processor.
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %d\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n' "$core"
    printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
done >"$root/cpuinfo"
mount --bind "$root/cpuinfo" "$root/proc/cpuinfo"

install /dev/stdin "$root/usr/local/bin/systemctl" <<'END'
#!/bin/bash
[[ $* != *enable* ]] || exec /usr/bin/systemctl --root=/ "$@"
[[ $1 == restart || $1 == stop ]] || exit 0
if [[ -e /run/service.pid ]] && kill "$(cat /run/service.pid)"; then
    flock /var/lib/palmlatch true
fi
[[ $1 == restart ]] || exit 0
setpriv --reuid palmlatch --regid palmlatch --init-groups /opt/palmlatch/current/bin/python -Pc '
import pathlib, tempfile, device.service.loop, device.simulation.rig
rig = device.simulation.rig.Rig(pathlib.Path(tempfile.mkdtemp()))
device.service.loop.serve(pathlib.Path("/var/lib/palmlatch"), rig)' >>/journal 2>&1 &
echo $! >/run/service.pid
until palmlatch status &>/dev/null; do kill -0 $! || exit 1; done
END

cat >"$root/check" <<'END'
for name in python3-picamera2 python3-lgpio; do
    mkdir -p "/tmp/$name/DEBIAN"
    printf '%s\n' "Package: $name" "Version: 0" "Architecture: all" "Maintainer: none" \
        "Description: stand-in" >"/tmp/$name/DEBIAN/control"
    dpkg-deb --build "/tmp/$name" "/tmp/$name.deb" && dpkg --install "/tmp/$name.deb"
done >/dev/null
python=/opt/palmlatch/current/bin/python

trap 'systemctl stop palmlatch' EXIT

/checkout/systemd/install.sh
palmlatch status | grep "open for a first administrator"
palmlatch demo
$python -c 'from device.simulation.hands import render_hand; from PIL import Image
Image.fromarray(render_hand(1, 0)).save("/tmp/hand.png")'
palmlatch enrol Ada /tmp/hand.png
key=$(sha256sum /var/lib/palmlatch/key)

chown palmlatch /mnt/usb
echo "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 example" >/tmp/deploy.pub
/checkout/systemd/install.sh --backup /mnt/usb --deploy-key /tmp/deploy.pub
sha256sum --check <<<"$key"
palmlatch people list | grep Ada
palmlatch status --json | grep -q '"window_left_s": null'
palmlatch unlock
palmlatch backup --passphrase-file /etc/palmlatch/backup-passphrase
grep '^restrict,command="[^"]* model receive" ssh-ed25519' /etc/palmlatch/.ssh/authorized_keys
test "$(grep -c '^dtparam=strict_gpiod' /boot/firmware/config.txt)" = 1
test "$(find /opt/palmlatch -maxdepth 1 -name 'venv.*' | wc -l)" = 1
test -z "$(find /var/lib/palmlatch ! -user palmlatch -o -perm /077)"
systemd-analyze verify --recursive-errors=no /etc/systemd/system/palmlatch*.{service,timer}
systemd-analyze security --offline=true --threshold=30 palmlatch.service | tail -n 1
$python -c 'import platform, numpy
assert numpy.__file__.startswith("/usr/lib/"), numpy.__file__
print("Passed:", platform.machine(), platform.python_version(), "system numpy", numpy.__version__)'
END
# Compiling every dependency would take most of the time.
env -i QEMU_CPU=$QEMU_CPU PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 PIP_COMPILE=0 \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt "$(command -v chroot)" "$root" bash -euo pipefail /check
