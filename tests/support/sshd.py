"""An sshd of our own: on loopback, on a free port, with its keys and its configuration in a folder."""
import contextlib
import os
import shlex
import socket
import subprocess
import time

SSHD = "/usr/sbin/sshd"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def write_settings(folder, port):
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host_key
        AuthorizedKeysFile {folder}/user_key.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        DisableForwarding yes
        SetEnv HOME={folder}
    """)
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host_key.pub').read_text()}")
    (folder / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        Port {port}
        IdentityFile {folder}/user_key
        IdentityAgent none
        UserKnownHostsFile {folder}/known_hosts
        KexAlgorithms curve25519-sha256
        BatchMode yes
    """)


@contextlib.contextmanager
def running_sshd(folder):
    """Gives the start of a command line that logs in."""
    for key in "host_key", "user_key":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    write_settings(folder, free_port())
    log = folder / "sshd.log"
    log.touch()
    command = [SSHD, "-D", "-f", folder / "sshd_config", "-E", log]
    if os.geteuid() == 0:  # As root it demands /run/sshd.
        script = 'mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd; exec "$@"'
        command = ["unshare", "--mount", "sh", "-ec", script, "sh", *command]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
        try:
            while "Server listening" not in log.read_text():
                if server.poll() is not None:
                    raise OSError(f"sshd did not start: {log.read_text()}")
                time.sleep(0.02)
            yield shlex.join(["ssh", "-F", str(folder / "ssh_config"), "board"])
        finally:
            server.terminate()
