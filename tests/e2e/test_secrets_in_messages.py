"""A secret that expansion has put into a process's command stays out of all that Berth says and stores."""

import pytest

from harness import wait_for

VALUE = "swordfish"
WRITTEN = "/no/${S}"


@pytest.mark.parametrize("fields, written", [
    ({"command": [WRITTEN, "${S}"]}, WRITTEN),
    ({"command": ["${TOOL}"], "env": {"TOOL": WRITTEN}}, "${TOOL}"),
    ({"command": ["true"], "args": ["${S}"], "user": "${S}", "directories": ["${S}"]}, "${S}"),
    ({"command": ["sleep", "600"], "healthcheck": {"command": [WRITTEN], "start_period": "100ms"}}, WRITTEN),
], ids=["command", "by way of env", "user", "check"])
def test_messages_quote_what_was_written(cluster, berth, fields, written):
    cluster.start(workers=1)
    berth.run("secret", "set", f"S={VALUE}")

    cluster.deploy({"name": "web", "secrets": ["S"], "expand": True, "restart": "never", **fields}, wait=False)

    [pod] = wait_for("it to fail", lambda: cluster.pods("web", state="Failed"))
    assert f'"{written}"' in pod["reason"]
    said = [str(pod), str(cluster.events()), berth.run("logs", pod["id"]).stdout, *cluster.logs().values()]
    assert not [text for text in said if VALUE in text]
    assert not [file for file in cluster.server.data.glob("berth.db*") if VALUE.encode() in file.read_bytes()]
