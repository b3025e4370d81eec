"""The HTTP interface: tokens, paging, events and metrics."""

import json
import re
import stat

import pytest

from harness import wait_for


def described_routes(cluster):
    """Taken from the server's description of itself, so that a new route is covered without anyone remembering to."""
    return [(method.upper(), re.sub(r"{\w+}", "none", path))
            for path, item in cluster.get("openapi.json")["paths"].items() for method in item if method != "parameters"]


def test_every_route_needs_the_admin_token(cluster):
    cluster.start(workers=0)
    # Anyone may ask for the health, and agents connect with the join token.
    routes = [route for route in described_routes(cluster) if route[1] not in ("/health", "/api/v1/agent")]
    assert {("POST", "/api/v1/deploy"), ("GET", "/metrics"), ("GET", "/api/v1/events"),
            ("DELETE", "/api/v1/nodes/none")} < set(routes)
    admin = cluster.token("admin")

    for method, path in routes:
        for token, status in [("", 401), (admin[:-1], 401), (admin + "0", 401), (cluster.token("join"), 403)]:
            response = cluster.request(method, path, token=token)
            assert response.status == status, (method, path)
            assert set(response.json()["error"]) == {"code", "message"}


def test_an_agent_with_a_wrong_token_is_turned_away(cluster):
    cluster.start(workers=0)

    agent = cluster.launch_agent("w1", token="wrong")

    assert agent.wait() == 1
    assert "token" in agent.output()
    assert not cluster.nodes(name="w1")


@pytest.mark.parametrize("name", ["admin.token", "join.token"])
def test_only_the_owner_can_read_a_token(cluster, name):
    cluster.start(workers=0)

    assert stat.S_IMODE((cluster.server.data / name).stat().st_mode) == 0o600


def test_link_headers_lead_through_a_whole_list(cluster, journal):
    cluster.start(workers=0)
    cluster.deploy(journal.service(replicas=5), journal.service("other"), wait=False, status=2)

    pages = []
    path = "/api/v1/pods?deployment=web&limit=2"
    while path and len(pages) < 5:
        response = cluster.request("GET", path)
        pages.append([(pod["deployment"], pod["replica"]) for pod in response.json()])
        link = response.headers["Link"]
        path = link and re.fullmatch(r'<(.+)>; rel="next"', link)[1]

    assert pages == [[("web", 0), ("web", 1)], [("web", 2), ("web", 3)], [("web", 4)]]
    assert "Link" not in cluster.request("GET", "/api/v1/pods").headers


def test_following_events_prints_them_as_they_happen(cluster, journal):
    cluster.start(workers=1)
    follower = cluster.in_background("events", "-f", "--json")
    wait_for("the earlier events", follower.output, lambda text: "node_joined" in text)

    cluster.deploy(journal.service())

    events = cluster.events()
    text = wait_for("the new events", follower.output, lambda text: text.count("\n") >= len(events))
    assert [json.loads(line) for line in text.splitlines()[:len(events)]] == events
    assert "pod_placed" in text
    assert follower.is_running()


def test_the_histogram_counts_decisions_by_kind_and_rules(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service("spread", replicas=3, cpu=0.1, spreads=[{"attribute": "rack"}]),
                   journal.service("plain", replicas=2, cpu=0.1),
                   journal.service("job", kind="batch", cpu=0.1), wait=False)

    metrics = cluster.request("GET", "/metrics").text

    def sample(series, kind, ruled, more=""):
        labels = f'affinity_or_spread="{ruled}",kind="{kind}"{more}'
        return float(re.search(re.escape(f"berth_scheduler_invoke_seconds_{series}{{{labels}}} ") + "(.+)", metrics)[1])

    assert "# TYPE berth_scheduler_invoke_seconds histogram" in metrics
    for kind, ruled, count in [("service", "true", 3), ("service", "false", 2), ("batch", "false", 1)]:
        assert sample("count", kind, ruled) == sample("bucket", kind, ruled, ',le="+Inf"') == count
        assert 0 < sample("sum", kind, ruled) < 10
