# shellcheck shell=bash
# Sourced by the scripts once set-up is done. Under sudo, it starts the script again as the user who called sudo,
# so that nothing but the installing of packages runs as root, and root owns no file in the checkout.
if ((EUID == 0)) && [[ ${SUDO_USER:-root} != root ]] && runuser -u "$SUDO_USER" -- test -w .; then
  exec runuser -u "$SUDO_USER" -- env -u XDG_RUNTIME_DIR -u XDG_CACHE_HOME PATH="$PATH" "scripts/${0##*/}" "$@"
fi
