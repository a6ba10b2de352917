import os
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.device.console.browser import served
from tests.device.service.people import ADA


def test_a_frozen_console_changes_nothing_at_the_door(state, reader):
    with served("--state", state, "console") as (console, address):
        url = urlsplit(address)
        listeners = Path("/proc/net/tcp").read_text()
        assert f"0100007F:{url.port:04X} 00000000:0000 0A" in listeners  # 127.0.0.1 alone
        assert os.getpriority(os.PRIO_PROCESS, console.pid) > 0
        headers = {"Authorization": url.query.replace("token=", "Bearer ")}

        oversized = HTTPConnection(url.hostname, url.port)
        oversized.request("POST", "/api/unlock", None, headers | {"Content-Length": "1000000"})
        assert oversized.getresponse().status == 413

        viewers = [HTTPConnection(url.hostname, url.port) for _ in range(6)]
        for viewer in viewers:
            viewer.request("GET", "/api/view", None, headers)
        viewers[0].getresponse()
        console.send_signal(signal.SIGSTOP)
        try:
            assert reader.present(ADA).kind == "admitted"
            reader.skip(31)
        finally:
            console.send_signal(signal.SIGCONT)
    assert reader.lock_history == ["held", "released", "held"]
    assert console.returncode == 0


def test_a_port_in_use_is_named(state):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "device", "--state", state, "console", "--port", port]
        ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr.splitlines() == [
        f"Error: cannot listen on port {port} (Address already in use); choose another with --port"
    ]
