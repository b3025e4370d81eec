"""A virtual machine under emulation, and Berth's command line inside it."""

import base64
import json
import shlex
import socket
import subprocess
import time

# Seconds. Under emulation Docker can take minutes to start.
PATIENCE = 400


def wait_for(what, look, until=bool):
    """Returns the first result of `look()` that satisfies `until`."""
    deadline = time.monotonic() + PATIENCE / 2
    while not until(seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}; last saw {seen!r}"
        time.sleep(1)
    return seen


class Guest:
    def __init__(self, directory):
        self.directory = directory
        self.console = directory / "console.log"
        self._qemu = None
        self._port = None

    def power_on(self):
        ours, theirs = socket.socketpair()
        [kernel], [initrd] = (self.directory.glob(f"root/boot/{name}-*") for name in ("vmlinuz", "initrd.img"))
        with ours, theirs:
            self._qemu = subprocess.Popen([
                "qemu-system-x86_64", "-cpu", "max", "-smp", "2", "-m", "2048", "-nic", "none", "-display", "none",
                "-no-reboot", "-serial", f"file:{self.console}", "-kernel", kernel, "-initrd", initrd,
                "-append", "root=/dev/vda rw console=ttyS0 quiet systemd.mask=serial-getty@ttyS0.service",
                "-drive", f"file={self.directory}/disk.img,format=raw,if=virtio", "-device", "virtio-serial",
                "-chardev", f"socket,id=commands,fd={theirs.fileno()}",
                "-device", "virtserialport,chardev=commands,name=commands",
            ], stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
            ours.settimeout(PATIENCE)
            self._port = ours.makefile("rw")
        assert self._port.readline() == "ready\n", self.console.read_text()
        self.run("systemctl is-system-running --wait", check=False)

    def cut_power(self):
        """What the guest has not yet written to its disk is lost."""
        self._qemu.kill()
        self._qemu.wait()
        self._port.close()

    def reboot(self):
        self.run("systemd-run --on-active=1 --timer-property=AccuracySec=1 systemctl reboot")
        self._qemu.wait(PATIENCE)
        self._port.close()
        self.power_on()

    def run(self, script, check=True):
        """Runs it in bash, as root, and returns its output."""
        print(base64.b64encode(script.encode()).decode(), file=self._port, flush=True)
        status, _, coded = self._port.readline().partition(" ")
        output = base64.b64decode(coded).decode(errors="replace").strip()
        assert status == "0" or not check, f"{script}\nexited with {status}:\n{output}"
        return output

    def write(self, path, content):
        text = content if isinstance(content, str) else json.dumps(content)
        self.run(f"mkdir -p $(dirname {path}) && printf %s {shlex.quote(text)} >{path}")

    def journal(self, *options):
        return self.run(f"journalctl --no-pager --boot --output cat {' '.join(options)}")


class Server:
    """The server in the guest that has that data directory and port."""

    def __init__(self, guest, data="/var/lib/berth/server", port=6470):
        self.guest = guest
        self.command = f"BERTH_ADDR=http://127.0.0.1:{port} BERTH_TOKEN=$(cat {data}/admin.token) berth"

    def run(self, words, check=True):
        return self.guest.run(f"{self.command} {words}", check)

    def json(self, words):
        return json.loads(self.run(f"{words} --json"))

    def await_node(self):
        wait_for("a node that is ready", lambda: self.run("nodes", check=False),
                 lambda table: any(row.split()[2:4] == ["Ready", "open"] for row in table.splitlines()))

    def deploy(self, name, command, **keys):
        self.guest.write("/tmp/spec.json", {"name": name, "command": command, "update": {"min_healthy": 0}} | keys)
        assert "Error" not in self.run("deploy /tmp/spec.json || test $? = 2")

    def pod(self, name, **fields):
        """Waits for the deployment to have a pod with the fields."""
        def matching(pods):
            return [pod for pod in pods if fields.items() <= pod.items()]

        return matching(wait_for(f"a pod of {name} with {fields}", lambda: self.json(f"pods {name}"), matching))[0]

    def log(self, name, until):
        return wait_for(f"{until!r} from {name}", lambda: self.run(f"logs {name}", check=False),
                        lambda seen: until in seen)

    def events(self, name, kind):
        return [event["message"] for event in self.json(f"events {name}") if event["type"] == kind]

    def remove(self, *names):
        for name in names:
            self.run(f"rm {name}")
        wait_for("the pods to go", lambda: [pod for pod in self.json("pods") if pod["deployment"] in names],
                 lambda left: not left)
