"""Sending a bundle to one reader, through the user's own OpenSSH client."""

import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from device.errors import PalmlatchError
from device.shipping.protocol import ACTIVE, RECEIVE, RECEIVE_OLDER

# [user@]host or ssh://[user@]host[:port]. ssh may paste either part into a ProxyCommand, so neither
# may look like an option or hold anything that a shell acts on.
_HOST = re.compile(r"(ssh://)?(\w[\w.+-]*@)*[\w:\[][\w.:%\[\]+-]*")
_SSH_FAILED = 255
_NO_SUCH_COMMAND = 127
_LONGEST_LINE = 2000
_OPTIONS = (
    "ConnectTimeout=20",
    "ServerAliveInterval=15",
    # As for scp: what a host's entry sets up for logins has no place in a transfer.
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "RemoteCommand=none",
)


def push_bundle(
    bundle: Path,
    host: str,
    report: Callable[[str], object],
    *,
    allow_older: bool = False,
    ssh_arguments: Sequence[str] = (),
) -> str:
    """The reader's word that the model is active. Its other lines go to `report` as they come.

    ssh keeps the first value of an option, so `ssh_arguments` overrule ours.
    """
    if not _HOST.fullmatch(host):
        raise PalmlatchError("not a host; write HOST, USER@HOST or ssh://USER@HOST:PORT")
    if not shutil.which("ssh"):
        raise PalmlatchError("ssh is not installed; install the OpenSSH client")
    command = ["ssh", *ssh_arguments, "-T", "-x", *(f"-o{option}" for option in _OPTIONS)]
    command += ["--", host, RECEIVE_OLDER if allow_older else RECEIVE]
    active = refusal = last = ""
    with (
        bundle.open("rb") as file,
        subprocess.Popen(
            command,
            stdin=file,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as ssh,
    ):
        assert ssh.stdout
        while line := ssh.stdout.readline(_LONGEST_LINE):
            if line.startswith(ACTIVE):
                active = line.strip()
            elif line.startswith("Error: "):
                refusal = line.removeprefix("Error: ").strip()
            elif line.strip():
                report(last := line.rstrip())
    if active:
        return active
    raise PalmlatchError(refusal or _cause(ssh.returncode, last))


def _cause(status: int, last_line: str) -> str:
    if status == _NO_SUCH_COMMAND:
        return "palmlatch is not on the PATH that this login gives to commands"
    if status == _SSH_FAILED or status < 0:
        return f"the connection failed or was lost (last: {last_line or 'nothing'})"
    return f"the reader did not confirm the model (status {status}); push again"
