"""A real OpenSSH server on loopback, with a client configuration that knows only it."""

import os
import pwd
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

SSHD = shutil.which("sshd", path=f"/usr/sbin:{os.environ['PATH']}")
DEPLOY_OPTIONS = 'restrict,command="palmlatch model receive"'


@contextmanager
def serving(folder, state):
    """Yields a file for `ssh -F`. Its hosts are `login`, `deploy`, `impostor`, whose host key is
    not the one on record, and `unplugged`."""
    for name in ("host", "login", "deploy"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    host, login, deploy = ((folder / f"{n}.pub").read_text() for n in ("host", "login", "deploy"))
    (folder / "authorized_keys").write_text(f"{login}{DEPLOY_OPTIONS} {deploy}")
    (folder / "known_hosts").write_text(f"reader {host}impostor {login}")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(0o755, exist_ok=True)
    server, port = _started(folder, state)
    try:
        with socket.socket() as unplugged:
            unplugged.bind(("127.0.0.1", 0))  # ours, and never listening
            (folder / "ssh_config").write_text(f"""
                Host deploy
                    IdentityFile {folder}/deploy
                Host login impostor unplugged
                    IdentityFile {folder}/login
                Host impostor
                    HostKeyAlias impostor
                Host unplugged
                    Port {unplugged.getsockname()[1]}
                Host *
                    HostName 127.0.0.1
                    Port {port}
                    User {pwd.getpwuid(os.geteuid()).pw_name}
                    HostKeyAlias reader
                    UserKnownHostsFile {folder}/known_hosts
                    StrictHostKeyChecking yes
                    IdentitiesOnly yes
                    IdentityAgent none
                    BatchMode yes
                    KexAlgorithms curve25519-sha256
            """)
            yield folder / "ssh_config"
    finally:
        server.terminate()
        server.wait()


def _started(folder, state):
    log = folder / "sshd.log"
    for _ in range(5):  # another process may take the port first
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/authorized_keys
            AuthenticationMethods publickey
            StrictModes no
            UsePAM no
            PidFile none
            SetEnv PATH={Path(sys.executable).parent}:/usr/bin:/bin PALMLATCH_STATE={state}
        """)
        log.write_text("")
        server = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", log])
        while server.poll() is None:
            if "Server listening" in log.read_text():
                return server, port
            time.sleep(0.01)
    raise RuntimeError(f"sshd did not start: {log.read_text()}")
