import os
import signal
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from palmgate.config import Config
from palmgate.errors import ConfigError
from palmgate_device.console import tls
from palmgate_device.console.screen import screen_app
from palmgate_device.console.server import serving
from palmgate_device.console.settings import ConsoleSettings
from support.console import NAME, PASSWORD
from support.ports import answers, free_ports
from support.shots import run_palmgate
from support.waiting import eventually


def listening(process_id):
    """The IPv4 addresses and ports that a process listens on."""
    own = {path.readlink().name for path in Path(f"/proc/{process_id}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    ends = [row[1].split(":") for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
    return {(socket.inet_ntoa(bytes.fromhex(host)[::-1]), int(port, 16)) for host, port in ends}


def test_only_loopback_goes_without_tls():
    assert (str(ConsoleSettings().host), ConsoleSettings().tls) == ("127.0.0.1", False)
    assert all(ConsoleSettings(host=host).tls for host in ("0.0.0.0", "::", "192.0.2.7"))


def test_on_the_network_it_is_tls_only_and_the_screen_stays_on_loopback(tmp_path):
    (port, screen_port), config, data = free_ports(2), tmp_path / "site.toml", tmp_path / "data"
    config.write_text(f'[console]\nhost = "0.0.0.0"\nport = {port}\nscreen_port = {screen_port}')
    options = ["--data-dir", data, "--config", config]
    printed = run_palmgate(*options, "console", "setup").stdout
    token = printed.split("/login#")[1].split()[0]
    assert tls.fingerprint(data / tls.CERTIFICATE_FILE) in printed
    trusting = ssl.create_default_context(cafile=data / tls.CERTIFICATE_FILE)

    command = [sys.executable, "-m", "palmgate_device.console", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        with httpx.Client(verify=trusting, trust_env=False, timeout=30) as client:
            eventually(lambda: answers(port), 60)
            assert listening(process.pid) == {("0.0.0.0", port), ("127.0.0.1", screen_port)}
            made = client.post(
                f"https://localhost:{port}/api/setup",
                json={"name": NAME, "password": PASSWORD},
                headers={"Authorization": f"Bearer {token}"},
            )
            assert "Secure" in made.headers["set-cookie"]
            with pytest.raises(httpx.TransportError):
                client.get(f"http://localhost:{port}/login")
        process.stdin.close()
        assert process.wait(30) == 0


def test_the_served_demo_keeps_nothing_when_its_window_is_closed(tmp_path):
    port, _ = free_ports(2)
    command = [sys.executable, "-m", "palmgate_device", "demo", "--serve", "--port", str(port)]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert any("Ctrl-C" in line for line in process.stdout)
            assert any(tmp_path.iterdir())
        finally:
            process.send_signal(signal.SIGHUP)
        assert process.wait(30) == 0
    assert not any(tmp_path.iterdir())


def test_the_certificate_is_kept_until_the_names_change(tmp_path):
    def fingerprint(*names):
        settings = ConsoleSettings(host="0.0.0.0", names=names)
        return tls.fingerprint(tls.certificate_and_key(settings, tmp_path)[0])

    assert fingerprint() == fingerprint() != fingerprint("door.example")


def test_a_busy_port_or_a_bad_certificate_says_so(app, console, tmp_path):
    free, other = free_ports(2)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for options, cause in (
            ({"port": busy.getsockname()[1]}, "already in use"),
            ({"port": free, "certificate": tmp_path / "no", "key": tmp_path / "no"}, "can't use"),
        ):
            console.settings = ConsoleSettings(screen_port=other, **options)
            with (
                pytest.raises(ConfigError, match=cause),
                serving(console, app, screen_app(console)),
            ):
                pass


def test_a_name_that_is_no_host_name_is_refused():
    with pytest.raises(ConfigError, match=r"console\.names"):
        Config({"console": {"names": ["https://door/"]}}).table("console", ConsoleSettings)
