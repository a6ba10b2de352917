#!/usr/bin/env bash
# Installs or upgrades a reader on 64-bit Raspberry Pi OS. Running it again keeps all data.
set -euo pipefail
umask 022

readonly PREFIX=/opt/palmlatch STATE=/var/lib/palmlatch CONFIG=/etc/palmlatch
readonly COMMAND=/usr/local/bin/palmlatch BOOT_CONFIG=/boot/firmware/config.txt
here=$(dirname "$(realpath "$0")")
backup_folder='' deploy_key='' model_key='' venv='' previous=''

usage() {
    cat <<END
Usage: sudo systemd/install.sh [OPTION]...

  --backup FOLDER    back up nightly to FOLDER, under /mnt, /media or /srv
  --deploy-key FILE  let this SSH public key push models, and do nothing else
  --trust FILE       accept models signed with this key from \`palmlatch-train keygen\`
END
}

fail() {
    echo "Error: $*" >&2
    exit 1
}

# It is not while an image is being prepared.
booted() {
    [[ -d /run/systemd/system ]]
}

read_options() {
    while (($#)); do
        case $1:${2-} in
            -h:* | --help:*) usage; exit ;;
            --backup:?*) backup_folder=$(realpath -m -- "$2") ;;
            --deploy-key:?*) deploy_key=$2 ;;
            --trust:?*) model_key=$2 ;;
            *) usage >&2; exit 2 ;;
        esac
        shift 2
    done
}

check_before_changing() {
    if [[ $backup_folder && ! $backup_folder =~ ^/(mnt|media|srv)/[^[:cntrl:]\"\\]+$ ]]; then
        fail "$backup_folder: choose a plainly named folder under /mnt, /media or /srv"
    fi
    [[ ! $backup_folder || -d $backup_folder ]] || fail "$backup_folder: mount or make it first"
    [[ ! $model_key || -f $model_key ]] || fail "$model_key: no such file"
    if [[ $deploy_key ]]; then
        # Only the type and the key are kept, so that the file cannot bring options of its own.
        local file=$deploy_key
        deploy_key=$(grep -Eos -m1 '^(ssh|ecdsa|sk)-[a-z0-9@.-]+ [A-Za-z0-9+/=]+' -- "$file") ||
            fail "$file: not an SSH public key; give the .pub file from ssh-keygen"
    fi
    ((EUID == 0)) || fail "run this with sudo"
    [[ $(dpkg --print-architecture) == arm64 ]] || fail "this needs 64-bit Raspberry Pi OS"
    previous=$(readlink "$PREFIX/current" || true)
}

install_system_packages() {
    local packages=(python3-venv python3-numpy python3-picamera2 python3-lgpio)
    if [[ $(dpkg-query -Wf '${db:Status-Status}\n' "${packages[@]}" 2>&1 | uniq) != installed ]]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
    fi
}

switch_to() {
    ln -sfn "$1" "$PREFIX/next"
    sync -f "$PREFIX"
    mv -T "$PREFIX/next" "$PREFIX/current"
}

# Each version gets an environment of its own, so a failed upgrade leaves the old one running.
install_program() {
    local numpy
    numpy=$(/usr/bin/python3 -I -c 'import numpy; print(numpy.__version__)')
    install -d "$PREFIX"
    venv=$(mktemp -d "$PREFIX/venv.XXXXXX")
    trap 'rm -rf "$venv"' EXIT
    chmod 755 "$venv"
    /usr/bin/python3 -m venv --system-site-packages "$venv"
    # pip builds in place, and would leave root's files in the checkout.
    mkdir "$venv/source"
    cp -r "$here"/../{device,trainer,models,setup.cfg,pyproject.toml,README.md} "$venv/source"
    # picamera2 is compiled against the system's numpy, and breaks with any other.
    "$venv/bin/python" -m pip install --quiet --no-cache-dir "$venv/source[mqtt]" "numpy==$numpy"
    rm -r "$venv/source"
    "$venv/bin/python" -P -c 'import device.service.loop, device.service.vision'
    trap - EXIT
    switch_to "$venv"
    install -m 755 "$here/palmlatch" "$COMMAND"
}

install_user() {
    groupadd --system --force gpio
    # Its home belongs to root, so that the service cannot add SSH keys for itself.
    getent passwd palmlatch >/dev/null ||
        useradd --system --user-group --home-dir "$CONFIG" --shell /usr/sbin/nologin \
            --password '*' palmlatch
    usermod --append --groups video,gpio palmlatch
    install -d "$CONFIG"
    install -d -m 700 -o palmlatch -g palmlatch "$STATE"
}

install_units() {
    cp -r --no-preserve=mode "$here"/*.{service,timer,service.d} /etc/systemd/system/
    install -D -m 644 "$here/watchdog.conf" /etc/systemd/system.conf.d/palmlatch.conf
    systemctl --quiet enable palmlatch.service palmlatch-mqtt.service
    if [[ -f $BOOT_CONFIG ]] && ! grep -q '^dtparam=strict_gpiod' "$BOOT_CONFIG"; then
        printf '\n[all]\n# palmlatch: a killed process lets go of its pins\ndtparam=strict_gpiod\n' \
            >>"$BOOT_CONFIG"
        echo "Reboot once, to turn on strict_gpiod and the hardware watchdog."
    fi
}

install_deploy_key() {
    install -d "$CONFIG/.ssh"
    echo "restrict,command=\"$COMMAND model receive\" $deploy_key" >"$CONFIG/.ssh/authorized_keys"
    usermod --shell /bin/sh palmlatch >/dev/null # sshd runs a forced command through the shell
    echo "That key can now push models to palmlatch@$(uname -n)."
}

install_backup() {
    local settings=$STATE/settings.toml passphrase=$CONFIG/backup-passphrase
    local as_service=(setpriv --reuid palmlatch --regid palmlatch --init-groups)
    "${as_service[@]}" test -w "$backup_folder" ||
        fail "the user palmlatch cannot write to $backup_folder; chown it, and run this again"
    if ! grep -qs '^[^#]*\[ *backup *\]' "$settings"; then
        printf '\n[backup]\nfolder = "%s"\n' "$backup_folder" |
            (umask 077 && "${as_service[@]}" tee -a "$settings" >/dev/null)
    elif ! grep -qF "\"$backup_folder\"" "$settings"; then
        fail "$settings has its own [backup] section; set folder = \"$backup_folder\" there"
    fi
    if [[ ! -s $passphrase ]]; then
        head -c 20 /dev/urandom | base32 | install -m 640 -g palmlatch /dev/stdin "$passphrase"
        echo "Keep this backup passphrase somewhere else: $(cat "$passphrase")"
    fi
    systemctl --quiet enable palmlatch-backup.timer
    ! booted || systemctl start palmlatch-backup.timer
}

start_service() {
    if ! booted; then
        echo "Installed. After booting, run: palmlatch commission"
        return
    fi
    systemctl daemon-reload
    if ! systemctl restart palmlatch.service; then
        [[ ! $previous ]] || switch_to "$previous" # which systemd's next attempt will start
        fail "the service did not start; see: journalctl -u palmlatch"
    fi
    # An upgrade never opens the window, and never stands in for data that has been lost.
    if [[ ! $previous ]]; then
        "$COMMAND" commission
    fi
    echo "Installed. Check it with: palmlatch doctor"
}

read_options "$@"
check_before_changing
install_system_packages
install_user
install_program
install_units
start_service
find "$PREFIX" -maxdepth 1 -name 'venv.*' ! -path "$venv" -exec rm -rf {} +
[[ ! $model_key ]] || "$COMMAND" model trust - <"$model_key"
[[ ! $deploy_key ]] || install_deploy_key
[[ ! $backup_folder ]] || install_backup
