"""Public routes: who may claim one, and real proxies that serve them."""

import concurrent.futures
import contextlib
import http.client
import shutil
import ssl
import subprocess
import threading
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT, wait_for
from workers import web

SHOP = "shop.example.com"


def routed(name, project="shop", release="1", **route):
    return web(name, release, project=project, replicas=2, routes=[route], stop_delay="2s")


def test_two_projects_cannot_claim_one_host_and_path(cluster):
    cluster.start(workers=0)
    cluster.deploy(routed("web", host=SHOP), routed("other", "blog", host=SHOP, path="/blog"), wait=False, status=2)

    refusal = cluster.deploy(routed("thief", "blog", host=SHOP.upper()), status=1).stderr

    assert f"{SHOP}/ belongs to the project shop, for web" in refusal
    assert len(cluster.get("deployments")) == 2
    cluster.berth.run("rm", "shop/web")
    cluster.deploy(routed("thief", "blog", host=SHOP), wait=False, status=2)
    assert cluster.berth.run("routes").stdout.split("\n")[1].split() == [SHOP, "/", "no", "blog", "thief", "0"]


@pytest.mark.parametrize("route", [
    {"host": "a.com`) || Host(`b.com"}, {"host": "a.com;"}, {"host": "https://a.com"}, {"host": "*.a.com"},
    {"path": "api"}, {"path": "/a b"}, {"path": "/a{"}, {"path": "/$uri"}, {"path": "/a\n"}, {"path": "/../a"},
    {"host": "a.com", "port": 81}, {"path": "/", "https": True},
], ids=str)
def test_a_route_that_could_be_more_than_text_is_refused(berth, route):
    assert "routes[0]" in berth.refusal("convert", berth.write("web.json", routed("web", **route)))


def test_a_helyos_block_and_a_nomad_services_tags_become_routes(berth):
    helyos = {"name": "web", "image": "a", "ports": [80], "network": {"public": True, "domain": SHOP, "https": True}}
    job = """job "j" {
    group "g" {
      network {
        port "http" { to = 80 }
      }
      service {
        port = "http"
        tags = ["traefik.enable=true", "traefik.http.routers.a.rule=Host(`a.com`) && PathPrefix(`/api`)",
                "traefik.http.routers.b.rule=Host(`b.com`)", "traefik.http.routers.b.middlewares=password"]
      }
      task "t" {
        driver = "docker"
        config {
          image = "a"
          ports = ["http"]
        }
      }
    }\n}"""
    path = berth.write("job.nomad", job)

    assert berth.json("convert", berth.write("web.json", helyos))[0]["routes"] == [
        {"host": SHOP, "path": "/", "https": True}]
    assert berth.json("convert", path)[0]["routes"] == [{"host": "a.com", "path": "/api", "port": 80}]
    assert 'the Traefik router "b" gets no route' in berth.run("convert", path).stderr


def set_up_traefik(workers):
    if not shutil.which("traefik"):
        pytest.skip("there is no traefik")
    cluster = workers.cluster
    for name, value in {"berth/address": f"https://{workers.lan.here.address}:{cluster.port}",
                        "berth/token": cluster.berth.json("token", "create", "--role", "read")["token"],
                        "berth/ca": (cluster.server.data / "ca.crt").read_text(),
                        "acme/directory": "https://127.0.0.1:1/"}.items():
        cluster.berth.run("secret", "set", f"proxy/{name}", stdin=value)


def set_up_nginx(workers):
    pem = subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                          "-subj", "/CN=any", "-keyout", "-"], check=True, capture_output=True, text=True).stdout
    workers.berth.run("secret", "set", "proxy/tls/pem", stdin=pem)


def nginx_workers(cluster):
    """After a reload the old ones go on taking connections for a moment, by the configuration that they had."""
    masters = [file.read_text().strip() for file in cluster.berth.directory.rglob("nginx.pid")]
    return [pid for master in masters for pid in Path(f"/proc/{master}/task/{master}/children").read_text().split()]


def check_proxy(workers, example):
    cluster, edge = workers.cluster, workers.hosts["w1"]

    def get(host, path="/", secure=False):
        unverified = ssl._create_unverified_context()
        connection = (http.client.HTTPSConnection(edge.address, timeout=PATIENCE, context=unverified) if secure
                      else http.client.HTTPConnection(edge.address, timeout=PATIENCE))
        with workers.lan.here.entered(), contextlib.closing(connection):
            connection.request("GET", path, headers={"Host": host})
            response = connection.getresponse()
            return response.read().decode().strip() if response.status == 200 else str(response.status)

    def call_until(done):
        answers = []
        while not done.wait(0.01):
            answers.append(get(SHOP))
        return answers

    cluster.berth.run("node", "label", "w1", "edge=true")
    cluster.berth.run("deploy", ROOT / "examples/proxies" / example, "--wait")
    assert get(SHOP) == "404"
    cluster.deploy(routed("web", host=SHOP), routed("api", host=SHOP, path="/api"),
                   routed("bank", "bank", host="bank.example.com", https=True))
    wait_for("the routes", lambda: [get(SHOP)[:3], get(SHOP, "/api/")[:3], get("bank.example.com", secure=True)[:4]],
             ["web", "api", "bank"].__eq__)
    wait_for("nginx's old workers to end", lambda: nginx_workers(cluster), lambda pids: len(pids) <= 1)
    assert get("bank.example.com") in ("302", "308") and get("other.example.com") == "404"

    done = threading.Event()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        calls = pool.submit(call_until, done)
        try:
            cluster.deploy(routed("web", release="2", host=SHOP))
            wait_for("the old pods to go", lambda: cluster.pods("shop/web", version=1, state="Stopping"), [].__eq__)
        finally:
            done.set()

    assert {answer[:5] for answer in calls.result()} == {"web 1", "web 2"}


def test_nginx_serves_the_routes_and_follows_an_update(workers):
    workers.start(2)
    set_up_nginx(workers)

    check_proxy(workers, "nginx.yaml")


def test_traefik_serves_the_routes_and_follows_an_update(workers):
    workers.start(2)
    set_up_traefik(workers)

    check_proxy(workers, "traefik.yaml")
