"""A real Kubernetes control plane on loopback (Linux only). Nodes are API objects; no container starts."""

import http.client
import json
import secrets
import ssl
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from peer import HOST, NO_ENVIRONMENT, Json, free_ports

PATIENCE_S = 120


class Client:
    """HTTPS to one local server, with a kept-alive connection for each thread."""

    def __init__(self, port: int, certificate: Path, token: str | None = None) -> None:
        self.port, self.certificate, self.local = port, certificate, threading.local()
        self.headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def open(self, path: str, body: Json | None = None, method: str | None = None) -> http.client.HTTPResponse:
        connection = vars(self.local).pop("connection", None)
        if connection is None:
            context = ssl.create_default_context(cafile=self.certificate)
            connection = http.client.HTTPSConnection(HOST, self.port, timeout=PATIENCE_S, context=context)
        connection.request(method or ("POST" if body else "GET"), path, json.dumps(body).encode() if body else None,
                           self.headers)
        response: http.client.HTTPResponse = connection.getresponse()
        if response.status >= 300:
            raise OSError(f"{path}: {response.status} {response.read().decode()[:500]}")
        self.local.connection = connection
        return response

    def call(self, path: str, body: Json | None = None, method: str | None = None) -> str:
        return self.open(path, body, method).read().decode()


class Server:
    """A child process that is ended when `stack` closes."""

    def __init__(self, stack: ExitStack, program: Path, home: Path, flags: dict[str, object]) -> None:
        self.log = home / f"{program.name}.log"
        command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=home, env=NO_ENVIRONMENT, stdout=log, stderr=log)
        stack.callback(self.process.wait)
        stack.callback(self.process.kill)

    def await_ready(self, client: Client, path: str = "/readyz") -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                client.call(path)
                return
            except OSError:
                time.sleep(0.1)
        raise OSError(f"{self.log.stem} did not become ready:\n{self.log.read_text()[-2000:]}")


class ControlPlane:
    """etcd and kube-apiserver, from the programs in one directory. Everything ends when `stack` closes."""

    def __init__(self, stack: ExitStack, programs: Path, without_admission: str = "") -> None:
        self.stack, self.programs = stack, programs
        self.home = home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kube-peer-")))
        etcd_port, peer_port, api_port = free_ports(3)
        etcd_url, peer_url = f"http://{HOST}:{etcd_port}", f"http://{HOST}:{peer_port}"
        self.certificate, self.key = home / "apiserver.crt", home / "apiserver.key"  # kube-apiserver writes these
        token = secrets.token_hex(16)
        (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        self.api = Client(api_port, self.certificate, token)
        self.kubeconfig = home / "kubeconfig"
        cluster = {"server": f"https://{HOST}:{api_port}", "certificate-authority": str(self.certificate)}
        self.kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": cluster}], "users": [{"name": "local", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}]}))

        self.servers = [Server(stack, programs / "etcd", home, {
            "data-dir": home / "etcd", "listen-client-urls": etcd_url, "advertise-client-urls": etcd_url,
            "listen-peer-urls": peer_url, "initial-advertise-peer-urls": peer_url,
            "initial-cluster": f"default={peer_url}"})]
        self.servers.append(Server(stack, programs / "kube-apiserver", home, {
            "etcd-servers": etcd_url, "bind-address": HOST, "advertise-address": HOST, "secure-port": api_port,
            "cert-dir": home, "token-auth-file": home / "tokens.csv", "anonymous-auth": "false",
            "service-account-key-file": self.key, "service-account-signing-key-file": self.key,
            "service-account-issuer": f"https://{HOST}:{api_port}", "service-cluster-ip-range": "10.0.0.0/24",
            "endpoint-reconciler-type": "none",
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition" + without_admission}))
        self.servers[-1].await_ready(self.api)
        self.servers[-1].await_ready(self.api, "/api/v1/namespaces/default")

    def start_scheduler(self, settings: Json) -> Client:
        """Returns a client of its metrics, once it has seen every node. Its own client is not throttled."""
        (self.home / "scheduler.json").write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 100_000, "burst": 100_000},
            "leaderElection": {"leaderElect": False}, "enableContentionProfiling": False} | settings))
        monitor = Client(free_ports(1)[0], self.certificate)
        self.servers.append(Server(self.stack, self.programs / "kube-scheduler", self.home, {
            "config": self.home / "scheduler.json", "bind-address": HOST, "secure-port": monitor.port,
            "tls-cert-file": self.certificate, "tls-private-key-file": self.key,
            "authorization-always-allow-paths": "/readyz,/metrics"}))
        self.servers[-1].await_ready(monitor)
        return monitor

    def start_controllers(self, names: str) -> None:
        self.servers.append(Server(self.stack, self.programs / "kube-controller-manager", self.home, {
            "kubeconfig": self.kubeconfig, "controllers": names, "leader-elect": "false", "secure-port": 0}))
