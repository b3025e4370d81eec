"""Berth's package under systemd, cgroup v2 and Docker. scripts/test-vm runs these in order, on one machine."""

import base64
import os
import re
from pathlib import Path

import pytest

from guest_machine import Guest, Server, wait_for

IMAGE = "busybox:local"
REGISTRY = "127.0.0.1:5000"
LOGIN = {"Username": "ann", "Secret": "p>?ss:w~~~rd"}
HTPASSWD = "ann:$2b$04$ddWCImXXqSvtwizJSWvQ5./v9.ykkrtyQLu9WQOgqlqNjac20Pb9a"
IDLE = "trap 'exit 0' TERM; sleep 9999 & wait"
GREEDY = ["dd", "if=/dev/zero", "of=/dev/null", "bs=200M", "count=1"]
LIMITS = {"memory": "64m", "cpu": 0.5}
ONCE = {"kind": "batch", "restart": "never"}


@pytest.fixture(scope="module")
def guest():
    machine = Guest(Path(os.environ["BERTH_VM_DIR"]))
    try:
        machine.power_on()
        machine.run(f"""set -e; mkdir -p /tmp/image/bin; cp /bin/busybox /tmp/image/bin
            chroot /tmp/image /bin/busybox --list | grep -vx busybox | xargs -I@ ln -s busybox /tmp/image/bin/@
            tar -C /tmp/image -cf /root/image.tar .; docker import /root/image.tar {IMAGE}
            useradd --create-home --shell /bin/bash ann""")
        yield machine
    finally:
        machine.cut_power()


@pytest.fixture(scope="module")
def server(guest):
    """A master and an agent under their units, from the last release's package, with a process and a container."""
    server = Server(guest)
    guest.run("dpkg -i /root/released.deb")
    guest.write("/etc/default/berth-server", 'BERTH_SERVER_OPTIONS="--mode master"')
    guest.run("systemctl enable --now berth-server")
    token = wait_for("the token", lambda: guest.run("cat /var/lib/berth/server/join.token 2>&-", check=False))
    guest.write("/etc/default/berth-agent", f"BERTH_JOIN=http://127.0.0.1:6470\nBERTH_TOKEN={token}\n"
                'BERTH_AGENT_OPTIONS="--name w1 --cpu 8 --memory 8g"\n')
    guest.run("systemctl enable --now berth-agent")
    server.await_node()
    server.deploy("process", "echo started >>$VOLUME_DATA/log; " + IDLE, resources=LIMITS, volumes=[{"name": "data"}])
    server.deploy("web", "echo started >>/data/log; httpd -p 80 -h /data; " + IDLE, image=IMAGE, resources=LIMITS,
                  ports=["8080:80"], volumes=[{"name": "data", "mount": "/data"}], healthcheck={"path": "/log"})
    for name in ("process", "web"):
        server.pod(name, healthy=True)
    return server


def program_of(guest, pod, data="/var/lib/berth/agent"):
    return guest.run(f"cat {data}/pods/{pod['id']}/pid")


def cgroup_of(guest, pid):
    return "/sys/fs/cgroup" + guest.run(f"cut -d: -f3 /proc/{pid}/cgroup")


def assert_limited(guest, pid):
    cgroup = cgroup_of(guest, pid)
    assert re.search(r"/berth-pods-\w+\.scope/berth-pod-", cgroup)
    assert guest.run(f"cat {cgroup}/memory.max {cgroup}/cpu.max").splitlines() == [str(64 << 20), "50000 100000"]
    return cgroup


def assert_never_restarted(server):
    server.await_node()
    for name in ("process", "web"):
        assert server.pod(name, healthy=True)["restarts"] == 0
    assert server.guest.run("cat /var/lib/berth/agent/volumes/*/data/log").split() == ["started"] * 2
    assert server.guest.run("curl -s 127.0.0.1:8080/log") == "started"


def restart_agent(guest, server, options=""):
    guest.run(f"""sed -i 's|--memory 8g.*"|--memory 8g {options}"|' /etc/default/berth-agent
        systemctl reset-failed; systemctl restart berth-agent""")
    server.log("web", "")


def test_an_upgrade_restarts_no_pod_and_keeps_their_limits(guest, server):
    pid = program_of(guest, server.pod("process"))
    guest.run("dpkg --force-confold -i /root/new.deb")
    wait_for("the pod to be moved", lambda: cgroup_of(guest, pid), lambda cgroup: "berth-pods-" in cgroup)
    assert_limited(guest, pid)
    assert_never_restarted(server)


@pytest.mark.parametrize("unit", ["berth-agent", "berth-server"])
def test_pods_keep_their_limits_through_a_stop_and_a_kill(guest, server, unit):
    pid = program_of(guest, server.pod("process"))
    cgroup = assert_limited(guest, pid)
    since = f"--since @{guest.run('date +%s')}"
    guest.run(f"systemctl stop {unit}")
    assert assert_limited(guest, pid) == cgroup
    assert int(guest.run(f"systemctl show --value -p TasksCurrent {Path(cgroup).parent.name}")) >= 3
    guest.run(f"systemctl start {unit}")
    assert_never_restarted(server)

    guest.run(f"systemctl kill --signal KILL {unit}")
    assert assert_limited(guest, pid) == cgroup
    wait_for("its restart", lambda: guest.run(f"systemctl show --value -p NRestarts {unit}"),
             lambda count: count == "1")
    assert_never_restarted(server)
    assert not re.search("left-over|remains running", guest.journal(since, "--unit", unit))


def test_the_agent_raises_its_limit_on_open_files(guest, server):
    soft, hard = guest.run("prlimit --nofile --noheadings -o soft,hard "
                           "--pid $(systemctl show --value -p MainPID berth-agent)").split()
    assert soft == hard != "1024"


@pytest.mark.parametrize("keys, reason", [({}, "killed for using more than its 64 MiB of memory"),
                                          ({"image": IMAGE}, "killed for exceeding its memory limit of 64 MiB")])
def test_a_kill_for_memory_is_stated_and_harms_no_other_pod(server, keys, reason):
    server.deploy("greedy", GREEDY, resources=LIMITS, **ONCE, **keys)
    assert server.pod("greedy", state="Failed")["reason"] == reason
    server.remove("greedy")
    assert_never_restarted(server)


def test_a_child_that_is_killed_for_memory_is_an_event(server):
    server.deploy("parent", f"{' '.join(GREEDY)}; {IDLE}", resources=LIMITS)
    wait_for("the event", lambda: server.events("parent", "pod_out_of_memory"))
    assert server.pod("parent", healthy=True)["restarts"] == 0
    server.remove("parent")


@pytest.mark.parametrize("user, port", [("root", 7001), ("ann", 7002)])
def test_in_a_terminal_only_the_greedy_pod_dies(guest, server, user, port):
    data = f"/var/tmp/terminal-{user}"
    guest.run("loginctl enable-linger ann")
    # A login session is a scope, as a terminal is.
    guest.run(f"""systemd-run --unit terminal-{user} --uid {user} -p PAMName=login sh -c \
        'berth server --listen 127.0.0.1:{port} --data-dir {data} --docker-host none --cpu 8 --memory 8g 2>{data}.log &
        exec sleep 9999'""")
    own = Server(guest, data, port)
    own.await_node()
    shell = guest.run(f"systemctl show --value -p MainPID terminal-{user}")
    session = cgroup_of(guest, shell)
    assert re.search(r"/session-\w+\.scope$", session)

    own.deploy("quiet", IDLE, resources=LIMITS)
    assert_limited(guest, program_of(guest, own.pod("quiet", healthy=True), f"{data}/agent"))
    own.deploy("greedy", GREEDY, resources=LIMITS, **ONCE)
    assert "memory" in own.pod("greedy", state="Failed")["reason"]
    assert own.pod("quiet", healthy=True)["restarts"] == 0
    assert cgroup_of(guest, shell) == session and guest.run(f"find {session} -mindepth 1 -type d") == ""
    log = guest.run(f"cat {data}.log")
    assert log.count("this agent is not root") == (user != "root") and "cannot set limits" not in log
    own.remove("quiet", "greedy")
    guest.run(f"systemctl stop {Path(session).name}")


@pytest.mark.parametrize("delegated, port", [(True, 7003), (False, 7004)])
def test_a_service_of_a_user_with_no_manager_has_limits_only_if_delegated(guest, server, delegated, port):
    data = f"/var/tmp/service-{port}"
    guest.run(f"""systemd-run --unit service-{port} --uid nobody -p Delegate={int(delegated)} \
        berth server --listen 127.0.0.1:{port} --data-dir {data} --docker-host none""")
    own = Server(guest, data, port)
    own.await_node()
    own.deploy("greedy", GREEDY, resources={"memory": "64m"}, **ONCE)
    own.pod("greedy", state="Failed" if delegated else "Succeeded")
    assert guest.journal("--unit", f"service-{port}").count("cannot set limits") == (not delegated)
    guest.run(f"systemctl stop service-{port}")


def test_a_port_is_on_every_interface_unless_an_address_is_named(guest, server):
    restart_agent(guest, server, "--publish-address 127.0.0.2")
    server.deploy("bound", "httpd -p 80 -h /bin; " + IDLE, image=IMAGE, ports=["8081:80", "127.0.0.3:8082:81"],
                  healthcheck={"tcp": True})
    server.pod("bound", healthy=True)
    listening = guest.run("ss -ltnH")
    assert sorted(re.findall(r"([\d.]+:808\d) ", listening)) == ["0.0.0.0:8080", "127.0.0.2:8081", "127.0.0.3:8082"]
    server.remove("bound")
    restart_agent(guest, server)


def test_a_check_in_a_container_ends_at_its_timeout(guest, server):
    server.deploy("slow", IDLE, image=IMAGE,
                  healthcheck={"command": "test -e /once || { >/once; exec sleep 777; }", "timeout": "5s"})
    server.pod("slow", healthy=True)
    assert guest.run("pgrep -fx 'sleep 777'", check=False) == ""
    server.remove("slow")


def test_the_images_stop_signal_holds(guest, server):
    guest.run(f"docker commit $(docker create --stop-signal SIGUSR1 {IMAGE} sh) signalled")
    server.deploy("signalled", "trap 'echo got USR1; exit' USR1; echo ready; sleep 999 & wait", image="signalled")
    pod = server.pod("signalled", healthy=True)
    server.log("signalled", "ready")
    server.remove("signalled")
    assert guest.run(f"cat /var/lib/berth/agent/logs/{pod['id']}/output.log") == "ready\ngot USR1"


def test_gpus_are_counted_and_a_container_is_given_its_own(guest, server):
    """There are no devices: a folder stands in for the driver's list, and Docker's record of the request is read."""
    guest.run("mkdir -p /tmp/driver/nvidia/gpus/0000:0{1,2}:00.0 && mount --bind /tmp/driver /proc/driver")
    restart_agent(guest, server)
    for name, device in (("first", "0"), ("second", "1")):
        server.deploy(name, "env; " + IDLE, image=IMAGE, resources={"gpu": 1})
        container = f"$(docker ps -q --filter label=berth.pod={server.pod(name, healthy=True)['id']})"
        assert f'"DeviceIDs":["{device}"]' in guest.run(f"docker inspect -f '{{{{json .HostConfig}}}}' {container}")
        assert "CUDA_VISIBLE_DEVICES=0" in server.log(name, f"NVIDIA_VISIBLE_DEVICES={device}")
    server.remove("first", "second")
    guest.run("umount /proc/driver")


def test_calls_by_name_survive_an_update_a_drain_a_killed_agent_and_a_killed_server(guest, server):
    """A second cluster, whose agents a and b share Docker. c stands for another machine, and runs only processes."""
    guest.run("""set -e; ip netns add far; ip link add near type veth peer name eth0 netns far
        ip address add 192.0.2.1/24 dev near; ip link set near up
        printf 'link set lo up\naddress add 192.0.2.2/24 dev eth0\nlink set eth0 up\n' | ip -n far -batch -
        mkdir /srv/calls; echo 'network: {service_range: 10.96.0.0/16}' >/srv/config.yaml""")
    start_server = ("systemd-run --collect -u names-server berth server --mode master --listen :6480 "
                    "--data-dir /srv/server --config /srv/config.yaml")
    guest.run(start_server)
    second = Server(guest, "/srv/server", 6480)
    token = wait_for("the token", lambda: guest.run("cat /srv/server/join.token 2>&-", check=False))

    def start_agent(name, before="", options=""):
        guest.run(f"systemd-run --collect -u names-{name} -E BERTH_TOKEN={token} {before} berth agent --name {name} "
                  f"--join https://192.0.2.1:6480 --data-dir /srv/{name} --cpu 8 --memory 8g {options}")

    def deploy_web(release):
        second.deploy("site", f"mkdir /www; echo site {release} >/www/index.html; httpd -p 80 -h /www; " + IDLE,
                      image=IMAGE, replicas=2, ports=[80], healthcheck={"path": "/", "interval": "2s"}, stop_delay="5s")

    def each_hears(*answers):
        for caller in ("boxed", "plain", "far"):
            start = int(guest.run(f"touch /srv/calls/{caller}; wc -l </srv/calls/{caller}")) + 1
            wait_for(f"{caller} to hear {answers}", lambda: guest.run(f"tail -n +{start} /srv/calls/{caller}"),
                     lambda seen: set(seen.splitlines()) >= set(answers))

    start_agent("a")
    start_agent("b")
    start_agent("c", "nsenter --net=/run/netns/far", "--docker-host none")
    wait_for("the nodes", lambda: second.run("nodes", check=False).count("Ready") == 4)
    on = {node: {"node_preference": node, "node_preference_strength": "required"} for node in "ac"}
    deploy_web(1)
    second.deploy("remote", "echo remote >index.html; exec busybox httpd -f -p $PORT", ports=[80],
                  healthcheck={"path": "/"}, **on["c"])
    for name, fields in (("remote", {}), ("site", {"node": "a"}), ("site", {"node": "b"})):
        second.pod(name, healthy=True, **fields)
    for caller, keys in {"boxed": on["a"]
                         | {"image": IMAGE, "volumes": [{"path": "/srv/calls", "mount": "/srv/calls"}]},
                         "plain": on["a"], "far": on["c"]}.items():
        second.deploy(caller, "trap exit TERM; while sleep 0.5; do for name in site remote; do "
                      f"busybox wget -qO- http://$name/ || echo failed; done >>/srv/calls/{caller} 2>&1; done", **keys)
    each_hears("site 1", "remote")
    for pod in second.json("pods site"):
        calls = "for i in $(seq 8); do wget -qO- http://site/; done"
        assert second.run(f"exec {pod['id']} -- sh -c '{calls}'").count("site 1") == 8

    deploy_web(2)
    wait_for("the update", lambda: second.events("site", "update_completed"))
    second.run("node drain b --wait")
    each_hears("site 2", "remote")
    for unit in ("a", "server"):
        guest.run(f"systemctl kill -s KILL names-{unit}")
        each_hears("site 2", "remote")

    assert set(guest.run("cat /srv/calls/*").splitlines()) == {"site 1", "site 2", "remote"}
    start_agent("a")
    guest.run(start_server)
    wait_for("the server", lambda: "Ready" in second.run("nodes", check=False))
    second.remove("site", "remote", "boxed", "plain", "far")
    wait_for("the rules to go", lambda: "10.96." not in guest.run("nft list ruleset"))
    guest.run("systemctl stop 'names-*'; ip netns delete far")


def publish(guest, word):
    """Moves the tag of a private image to one whose variable WORD is the word, and that Docker does not have."""
    auth = base64.b64encode(":".join(LOGIN.values()).encode()).decode()
    guest.write("/tmp/pusher/config.json", {"auths": {REGISTRY: {"auth": auth}}})
    image = f"{REGISTRY}/app:1"
    guest.run(f"""set -e; old=$(docker images -q {image})
        new=$(docker import --change 'ENV WORD={word}' /root/image.tar {image})
        docker --config /tmp/pusher push {image}; docker rmi $new; [ -z "$old" ] || docker tag $old {image}""")
    return image


def test_private_images_are_pulled_under_the_unit_and_removed_when_the_disk_is_short(guest, server):
    guest.write("/tmp/htpasswd", HTPASSWD)
    guest.write("/tmp/registry.yml", {"version": 0.1, "http": {"addr": REGISTRY},
                                      "storage": {"filesystem": {"rootdirectory": "/tmp/registry"}},
                                      "auth": {"htpasswd": {"realm": "test", "path": "/tmp/htpasswd"}}})
    guest.run("systemctl disable --now docker-registry; systemd-run docker-registry serve /tmp/registry.yml")
    wait_for("the registry", lambda: guest.run(f"curl -s {REGISTRY}/v2/", check=False))
    image = publish(guest, "first")
    server.deploy("refused", "true", image=image, **ONCE)
    assert "in /root/.docker/config.json" in server.pod("refused", state="Failed")["reason"]

    guest.run(f"docker login {REGISTRY} -u ann --password-stdin <<<'{LOGIN['Secret']}'")
    server.deploy("by-login", "echo $WORD", image=image, **ONCE)
    server.log("by-login", "first")

    publish(guest, "second")
    guest.write("/root/.docker/config.json", {"credsStore": "test"})
    guest.write("/root/helper-answer", LOGIN)
    server.deploy("by-helper", "echo $WORD", image=image, pull="always", **ONCE)
    server.log("by-helper", "second")

    server.remove("refused", "by-login", "by-helper")
    assert len(guest.run(f"docker images -q {REGISTRY}/app").split()) == 2
    guest.run("fallocate -l $(($(df --output=avail / | tail -1) - 200000))K /filler")
    wait_for("the images to go", lambda: guest.run(f"docker images -q {REGISTRY}/app"), lambda left: not left)
    guest.run("rm /filler; docker image inspect signalled")


def test_a_restart_of_docker_is_no_crash_and_finishes_no_batch(guest, server):
    server.deploy("stubborn", ["sleep", "9999"], image=IMAGE, resources=LIMITS, stop_grace="1s")
    server.deploy("job", IDLE, image=IMAGE, **ONCE)
    before = {name: server.pod(name, healthy=True)["id"] for name in ("web", "stubborn", "job")}
    guest.run("systemctl restart docker")
    for name, pod in before.items():
        server.pod(name, id=pod, healthy=True, restarts=1)
        assert server.events(name, "pod_crashed") == []
        assert "was stopped by a restart of the container engine" in server.events(name, "pod_progress")

    guest.run(f"docker kill $(docker ps -q --filter label=berth.pod={before['stubborn']})")
    assert "killed by SIGKILL on w1" in wait_for("the crash", lambda: server.events("stubborn", "pod_crashed"))[0]
    server.remove("stubborn", "job")


def test_after_a_reboot_pods_run_again_and_none_has_crashed_or_finished(guest, server):
    server.deploy("job", IDLE, **ONCE)
    server.pod("job", healthy=True)
    guest.reboot()
    server.await_node()
    for name in ("process", "web", "job"):
        wait_for(f"{name} to run again", lambda: server.pod(name, healthy=True)["restarts"] > (name == "web"))
        assert server.events(name, "pod_crashed") == []
    assert_limited(guest, program_of(guest, server.pod("process", healthy=True)))
    assert guest.run("curl -s 127.0.0.1:8080/log").split() == ["started"] * 3


def test_a_power_cut_in_the_middle_of_deploys_loses_nothing_acknowledged(guest, server):
    guest.write("/tmp/deploys", f"""for n in $(seq 1000); do
        {server.command} create --name d$n -- sleep 9999 && echo "acknowledged d$n." >/dev/ttyS0; done""")
    guest.run("sync; systemd-run bash /tmp/deploys")

    def acknowledged():
        return re.findall(r"acknowledged (d\d+)\.", guest.console.read_text())

    wait_for("some deploys", acknowledged, lambda names: len(names) >= 20)
    guest.cut_power()
    names = acknowledged()
    guest.power_on()
    server.await_node()
    assert set(names) <= {deployment["name"] for deployment in server.json("deployments")}
    wait_for("each to run, once", lambda: guest.run("pgrep -c berth-shim", check=False),
             lambda shims: int(shims) == len(server.json("deployments")) - 1)
    wait_for("the container", lambda: guest.run("curl -s 127.0.0.1:8080/log", check=False))
    assert not any(server.events(name, "pod_crashed") for name in ("process", "web", "job", names[-1]))
