#!/bin/sh
# Runs in the guest, first as PID 1, and then once more as a service of systemd.
. /guest/settings
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# check CASE USER [COMMAND...]: COMMAND runs the rest of the line as that user.
check() {
  name=$1 user=$2
  shift 2
  case " $CASES " in *" $name "*) ;; *) return ;; esac
  echo "== $name"
  mkdir "/guest/$name"
  ln -s "$PROGRAMS" "$CACHE/layers" "/guest/$name"
  chown "$user" "/guest/$name"
  "$@" env "PATH=$PATH" "CRONPROOF_CACHE=/guest/$name" "TMPDIR=/guest/$name" \
    "$PYTHON" -u "$HERE/check.py" "$name" 2>&1 | cat
}

if [ $$ = 1 ]; then
  ip link set lo up
  rm -f /.dockerenv /etc/machine-id /etc/fstab
  echo "127.0.0.1 localhost" >/etc/hosts
  useradd --no-log-init guest
  for folder in "$PYTHON" "$PYTHON_HOME" "$HERE" "$CACHE"; do
    while [ "$folder" != / ]; do
      [ ! -d "$folder" ] || chmod o+rx "$folder"
      folder=$(dirname "$folder")
    done
  done

  check root root
  check rootless guest setpriv --reuid=guest --regid=guest --clear-groups

  case "$CASES" in *systemd*) ;; *) exec /guest/busybox poweroff -f ;; esac
  systemd-machine-id-setup >/dev/null 2>&1
  mkdir -p /run/systemd/system/user@.service.d /run/systemd/system/dbus.socket.d /run/systemd/system/dbus.service.d
  # Nothing of the host's own start-up is wanted.
  for unit in user@.service dbus.socket dbus.service; do
    printf '[Unit]\nDefaultDependencies=no\n' >"/run/systemd/system/$unit.d/guest.conf"
  done
  printf '[Service]\nPAMName=\nEnvironment=XDG_RUNTIME_DIR=/run/user/%%i\nTimeoutStartSec=600\n' \
    >>/run/systemd/system/user@.service.d/guest.conf
  ln -s /dev/null /run/systemd/system/sysinit.target
  cat >/run/systemd/system/cases.service <<END
[Unit]
DefaultDependencies=no
[Service]
ExecStart=/bin/sh "$0"
StandardOutput=file:/dev/console
END
  exec /lib/systemd/systemd --unit=cases.service --show-status=no
fi

check root-systemd root
# As in a desktop's terminal, which is a child of the user's own systemd.
runtime=/run/user/$(id -u guest)
install -d -o guest -m 700 "$runtime"
systemctl start --job-mode=ignore-dependencies "user@$(id -u guest).service"
terminal=/sys/fs/cgroup$(systemctl show --property=ControlGroup --value "user@$(id -u guest).service")/terminal
mkdir "$terminal" && echo $$ >"$terminal/cgroup.procs"
check rootless-systemd guest setpriv --reuid=guest --regid=guest --clear-groups env "XDG_RUNTIME_DIR=$runtime"
/guest/busybox poweroff -f
