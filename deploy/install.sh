#!/bin/bash
# Installs or upgrades Palmgate on 64-bit Raspberry Pi OS, Bookworm or Trixie: sudo deploy/install.sh
#
# Each run builds a new release beside the one in use, and switches over only when that one works.
# The config and the data are kept.

set -euo pipefail
umask 022

SOURCE=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
readonly SOURCE
readonly PREFIX=/opt/palmgate
readonly CONFIG=/etc/palmgate/palmgate.toml
readonly PLUGINS=/etc/palmgate/plugins.txt
readonly DATA=/var/lib/palmgate
readonly BOOT_CONFIG=/boot/firmware/config.txt
readonly EXTRAS=mqtt,osdp,metrics
# picamera2 must match the system's libcamera; lgpio and evdev have no wheels for every Python.
readonly PACKAGES=(python3-venv python3-numpy python3-picamera2 python3-lgpio python3-evdev tzdata)
readonly DEVICE_GROUPS=(video gpio input dialout)

codename=
release=
notes=()

step() { printf '\n== %s\n' "$*"; }

fail() {
    echo "error: $*" >&2
    exit 2
}

check_system() {
    (($# == 0)) || fail "there are no options; run: sudo $0"
    ((EUID == 0)) || fail "only root can install; run: sudo $0"
    codename=$(sed -En 's/^VERSION_CODENAME="?(bookworm|trixie)"?$/\1/p' /etc/os-release)
    [[ -n $codename ]] ||
        fail "this system is neither Bookworm nor Trixie; install a current Raspberry Pi OS"
    [[ $(getconf LONG_BIT) == 64 ]] || fail "this system is 32-bit; install 64-bit Raspberry Pi OS"
    [[ -f $SOURCE/pyproject.toml ]] || fail "run the script from within Palmgate's source folder"
    mkdir -p "$PREFIX/releases"
    exec 9<"$PREFIX"
    flock --nonblock 9 || fail "another install is running; wait for it"
}

install_packages() {
    step "System packages"
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${PACKAGES[@]}"
}

make_user() {
    step "User, config and data folder"
    getent passwd palmgate >/dev/null ||
        useradd --system --user-group --home-dir "$DATA" --shell /usr/sbin/nologin palmgate
    for group in "${DEVICE_GROUPS[@]}"; do
        groupadd --system --force "$group"
        usermod --append --groups "$group" palmgate
    done
    install -d -m 0700 -o palmgate -g palmgate "$DATA"
    chown -RhP palmgate: "$DATA"
    install -d -m 0755 "$(dirname "$CONFIG")"
    [[ -e $CONFIG ]] || install -m 0644 "$SOURCE/deploy/palmgate.toml" "$CONFIG"
}

build_release() {
    step "Palmgate"
    release=$(mktemp -d "$PREFIX/releases/$(date +%Y%m%d)-XXXX")
    chmod 0755 "$release"
    /usr/bin/python3 -m venv --system-site-packages "$release"
    # picamera2's compiled parts work only with the numpy that the system built them for.
    /usr/bin/python3 -I -c 'import numpy; print(f"numpy=={numpy.__version__}")' >"$release/pins.txt"
    local pip=("$release/bin/python" -I -m pip install --no-input --constraint "$release/pins.txt")
    "${pip[@]}" --constraint "$SOURCE/constraints/$codename.txt" --only-binary :all: \
        "${SOURCE}[$EXTRAS]"
    [[ ! -f $PLUGINS ]] || "${pip[@]}" --requirement "$PLUGINS"
}

fetch_models() {
    step "Hand models"
    # This is also the new release's test: it must accept the config before it takes over.
    "$release/bin/python" -I -m palmgate_device.doctor.prepare "$CONFIG"
}

release_pins_on_exit() {
    # Otherwise a pin keeps its level when its process is killed, even in the middle of an unlock.
    if [[ -f $BOOT_CONFIG ]] && ! grep -q '^dtparam=strict_gpiod' "$BOOT_CONFIG"; then
        # The empty dtoverlay line ends any overlay above, which would take the parameter as its own.
        printf '\n[all]\ndtoverlay=\ndtparam=strict_gpiod\n' >>"$BOOT_CONFIG"
        notes+=("Reboot once: dtparam=strict_gpiod was added to $BOOT_CONFIG.")
    fi
}

switch_over() {
    step "Service"
    sync --file-system "$release"
    ln -sfn "$release" "$PREFIX/next"
    mv -T "$PREFIX/next" "$PREFIX/current"
    install -m 0755 "$SOURCE/deploy/palmgate.sh" /usr/local/bin/palmgate
    install -D -m 0644 -t "$PREFIX/examples" "$SOURCE"/deploy/examples/*.toml
    install -m 0644 -t /etc/systemd/system "$SOURCE"/systemd/*.service
    systemctl enable palmgate.service
    # While an SD card image is being built, systemd isn't running.
    if [[ -d /run/systemd/system ]]; then
        systemctl daemon-reload
        systemctl restart palmgate.service ||
            fail "the service didn't start; see: journalctl -u palmgate, and sudo palmgate doctor"
    fi
    find "$PREFIX/releases" -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
}

discard_unused_release() {
    if [[ -n $release && ! $PREFIX/current -ef $release ]]; then
        rm -rf "$release"
        echo "The install failed. An earlier one, if there is one, is still in use." >&2
    fi
}

trap discard_unused_release EXIT
check_system "$@"
install_packages
make_user
build_release
fetch_models
release_pins_on_exit
switch_over
step "Installed"
printf '%s\n' "${notes[@]}" "Describe your door in $CONFIG, then run: sudo palmgate doctor"
