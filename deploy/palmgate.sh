#!/bin/sh
# Installed as /usr/local/bin/palmgate: the command, on the service's config and data.

data=/var/lib/palmgate
export PALMGATE_CONFIG="${PALMGATE_CONFIG:-/etc/palmgate/palmgate.toml}"
export PALMGATE_DATA_DIR="${PALMGATE_DATA_DIR:-$data}"

if [ "$PALMGATE_DATA_DIR" = "$data" ] && [ ! -w "$data" ]; then
    case " $* " in
    "  " | *" --help "* | *" --data-dir"*) ;;
    *)
        echo "error: only the service and root may use $data; run this with sudo" >&2
        exit 2
        ;;
    esac
fi

if [ "$(id -u)" != 0 ]; then
    exec /opt/palmgate/current/bin/palmgate "$@"
fi

# Root can read your photos and write your backups, but must leave nothing that the service can't use.
trap 'chown -RhPf --from=root palmgate: "$data"' EXIT
trap : INT
setpriv --pdeathsig TERM /opt/palmgate/current/bin/palmgate "$@"
