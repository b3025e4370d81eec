"""When images are pulled and removed, with whose login, and what an image or a port says of how a container runs."""

import base64
import json
import socket
import time

import pytest

from container_node import IDLE, OFTEN, SERVE
from harness import wait_for


def write_docker_config(berth, config):
    (berth.directory / ".docker").mkdir(exist_ok=True)
    return berth.write(".docker/config.json", config)


def publish(engine, berth, name, word):
    """Puts an image in the registry, and nowhere else, whose variable WORD is the word."""
    engine.add_image("localhost/draft", f"ENV WORD={word}")
    engine.publish(name, "localhost/draft")
    engine.podman("rmi", "localhost/draft")
    write_docker_config(berth, {"auths": {engine.registry: {"auth": base64.b64encode(engine.login.encode()).decode()}}})
    return f"{engine.registry}/{name}"


def test_pull_says_when_a_moved_tag_is_fetched(node, engine, berth):
    image = publish(engine, berth, "app:1", "first")
    node.start()
    node.run_once("never", "true", image=image, pull="never")
    assert f"lacks the image {image}, and `pull` is never" in node.result("never", "Failed")[0]
    node.run_once("first", "echo $WORD", image=image)
    assert node.result("first")[1] == "first\n"

    publish(engine, berth, "app:1", "second")
    for pull, word in (("missing", "first"), ("always", "second"), ("never", "second")):
        node.run_once(f"{pull}-again", "echo $WORD", image=image, pull=pull)
        assert node.result(f"{pull}-again")[1] == f"{word}\n"


def test_only_unused_images_that_berth_pulled_are_removed(node, engine, berth):
    used, unused, tagged = (publish(engine, berth, name, name) for name in ("used", "unused", "tagged"))
    engine.publish("theirs")
    engine.add_image("localhost/draft", "ENV WORD=twice")
    for tag in ("twice:1", "twice:2"):
        engine.publish(tag, "localhost/draft")
    engine.podman("rmi", "localhost/draft")
    node.start("--image-disk-limit", "100")
    for name, image in (("tagged", tagged), ("theirs", f"{engine.registry}/theirs"),
                        *((f"twice{tag}", f"{engine.registry}/twice:{tag}") for tag in "12"), ("unused", unused)):
        node.run_once(name, "true", image=image)
        node.result(name)
        berth.run("rm", name)
    node.deploy("used", IDLE, image=used)
    node.pod("used", state="Running")
    engine.podman("tag", tagged, "localhost/keepsake")
    engine.podman("rmi", tagged)
    assert unused in engine.podman("images")

    node.agent.stop()
    node.agent.words[node.agent.words.index("--image-disk-limit") + 1] = "0"
    node.agent.start()
    node.await_log(f"removed the unused image {unused}", 1)
    left = engine.podman("images")
    assert unused not in left and "twice" not in left and all(name in left for name in (used, "theirs", "keepsake"))


def test_a_credential_helper_gives_the_login(node, engine, berth, cluster):
    engine.publish("tools")
    user, password = engine.login.split(":", 1)
    helper = berth.write("docker-credential-cloud", """#!/bin/sh
        echo "$1 $(cat) $BERTH_TOKEN" >"$HOME/asked"
        cat "$HOME/answer" || { echo the session has expired; exit 3; }""")
    helper.chmod(0o755)
    berth.env["PATH"] += f":{berth.directory}"
    config = write_docker_config(berth, {"credsStore": "other", "credHelpers": {engine.registry: "cloud"}})
    node.start()
    node.run_once("refused", "true", image=f"{engine.registry}/tools")
    assert (f"no login for {engine.registry} in {config}, and docker-credential-cloud exited with status 3: "
            "the session has expired") in node.result("refused", "Failed")[0]

    berth.write("answer", {"Username": user, "Secret": password})
    node.run_once("allowed", "true", image=f"{engine.registry}/tools")
    node.result("allowed")
    assert (berth.directory / "asked").read_text() == f"get {engine.registry} \n"
    assert password not in json.dumps(cluster.events()) + node.agent.output()


def test_the_images_stop_signal_holds_unless_one_is_given(node, engine, berth):
    engine.add_image("localhost/quitter", "STOPSIGNAL SIGQUIT")
    node.start()
    traps = "for s in QUIT TERM; do trap \"echo got $s; exit 0\" $s; done; echo ready; sleep 600 & wait"
    for name, given in (("quit", None), ("term", "SIGTERM")):
        node.deploy(name, traps, image="localhost/quitter", stop_signal=given)
        log = node.agent.data / "logs" / node.pod(name, state="Running")["id"] / "output.log"
        node.output(name, "ready")
        berth.run("rm", name)
        wait_for("the pod to go", log.exists)
        assert log.read_text() == f"ready\ngot {name.upper()}\n"


def test_a_port_is_published_and_listed_only_at_its_address(node, cluster):
    node.start("--publish-address", "127.0.0.2")
    for name, port, host in (("by-node", 80, "127.0.0.2"), ("by-port", "127.0.0.3::80", "127.0.0.3")):
        node.deploy(name, SERVE, ports=[port], healthcheck={"path": "/sh"} | OFTEN)
        host_port = cluster.await_rest(name)[0]["ports"]["80"]
        assert cluster.get(f"services?deployment={name}")[0]["addresses"] == [f"{host}:{host_port}"]
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", host_port))

    # A container keeps its address when the agent is given another.
    before = cluster.get("services")
    node.agent.stop()
    node.agent.words[node.agent.words.index("--publish-address") + 1] = "127.0.0.4"
    node.agent.start()
    cluster.await_node("w1", publish_address="127.0.0.4")
    time.sleep(1)  # Several checks.
    assert cluster.get("services") == before and not cluster.events(type="pod_crashed")


@pytest.mark.parametrize("keys, complaint", [
    ({"image": "a", "ports": ["db:80:80"]}, '"db" is not an IP address'),
    ({"image": "a", "ports": ["::1:80:80"]}, "write an IPv6 one in brackets"),
    ({"image": "a", "ports": ["127.0.0.1:80"]}, "is not a port"),
    ({"ports": ["127.0.0.1:80:80"]}, "an address is for containers"),
    ({"pull": "always"}, "is for containers"),
    ({"image": "a", "pull": "sometimes"}, "missing, always"),
])
def test_a_bad_address_or_pull_is_refused(berth, keys, complaint):
    assert complaint in berth.refusal("convert", berth.write("a.json", {"name": "a"} | keys))
