"""What a container may be given beyond a command: its network, privileges, limits and login."""

import socket

from container_node import IDLE, SERVE
from harness import wait_for


def test_each_setting_reaches_the_container(node):
    node.start()
    node.run_once(
        "show", "hostname; pwd; ulimit -Sn; ulimit -Hn; grep -h 10.9.8 /etc/resolv.conf /etc/hosts; "
                "grep -c ' /fast .*size=1024k' /proc/mounts; ls /dev/zero2; grep CapEff /proc/self/status; "
                "touch /file 2>&1",
        hostname="${meta.node}-box", expand=True, work_dir="/bin", ulimits={"nofile": "100:200", "nproc": 500},
        dns=["10.9.8.7"],
        extra_hosts={"db.example": "10.9.8.6"}, tmpfs=["/fast:size=1m"], devices=["/dev/zero:/dev/zero2"],
        cap_drop=["ALL"], cap_add=["cap_chown"], read_only=True)

    reason, printed = node.result("show", state="Failed")
    assert reason == "exited with status 1"
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert lines == ["w1-box", "/bin", "100", "200", "nameserver 10.9.8.7", "10.9.8.6 db.example", "1", "/dev/zero2",
                     "CapEff: 0000000000000001", "touch: /file: Read-only file system"]


def test_limits_may_differ_from_requests_and_labels_are_set(node):
    node.start()
    node.deploy("app", IDLE, resources={"cpu": 0.1, "memory": "16m"}, limits={"cpu": "none", "memory": "64m"},
                labels={"team": "shop"})

    container = node.engine.inspect(node.pod("app", state="Running")["id"])
    assert (container["HostConfig"]["Memory"], container["HostConfig"]["CpuQuota"]) == (64 << 20, 0)
    assert container["Config"]["Labels"]["team"] == "shop"
    assert node.cluster.nodes(name="w1")[0]["reserved"]["memory"] == 16 << 20


def test_the_hosts_network_and_the_hosts_own_port_number(node):
    node.start()
    check = {"path": "/sh", "interval": "200ms"}
    node.deploy("host", "echo $PORT; " + SERVE, network_mode="host", ports=[80], healthcheck=check)
    node.deploy("same", "echo $PORT; " + SERVE, ports=[{"port": 80, "publish": "same_number"}], healthcheck=check)

    for name in ("host", "same"):
        node.output(name, f"{node.pod(name, healthy=True)['ports']['80']}\n")


def test_a_udp_port_is_published(node):
    node.start()
    node.deploy("app", "grep -A1 ^Udp: /proc/net/snmp | tail -1; " + IDLE, ports=["53/udp"])
    port = node.pod("app", state="Running")["ports"]["53"]

    def datagrams_without_a_listener():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(b"hello", ("127.0.0.1", port))
        table = node.cluster.berth.run("exec", "app", "--", "grep", "^Udp:", "/proc/net/snmp").stdout.splitlines()
        return int(dict(zip(*(line.split() for line in table)))["NoPorts"])

    wait_for("a datagram to arrive", datagrams_without_a_listener)


def test_a_registrys_login_comes_from_a_secret_that_the_container_does_not_see(node):
    node.engine.publish("private:1")
    node.start()
    node.cluster.berth.run("secret", "set", "LOGIN", stdin=node.engine.login)
    image = f"{node.engine.registry}/private:${{TAG}}"

    node.run_once("app", "env", image=image, env={"TAG": "1"}, expand=True, registry_secret="LOGIN")

    printed = node.result("app")[1]
    assert "TAG=1" in printed and "LOGIN" not in printed


def test_a_task_with_a_setting_of_its_own_still_has_the_others_of_its_pod(engine, berth, cluster):
    cluster.start_server("single", *engine.flags)
    cluster.deploy({"name": "app", "kind": "batch", "image": engine.image, "command": "true", "work_dir": "/bin",
                    "read_only": True, "tasks": [{"name": "first", "when": "before", "labels": {"a": "b"},
                                                  "command": "pwd; touch /x || echo refused"}]})

    assert {"/bin", "refused"} <= set(berth.run("logs", "app", "--task", "first").stdout.split())
