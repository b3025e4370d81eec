"""What `--html` puts in a page. web/tests/ looks at the pages themselves."""

import json


def test_a_report_does_not_take_a_finished_batch_for_an_outage(berth):
    nodes = [{"name": "n", "resources": {"cpu": 1, "memory": "1g"}}]
    scenario = {"nodes": nodes, "deployments": [{"name": "job", "kind": "batch", "replicas": 2}], "until": "1h"}

    berth.run("simulate", berth.write("day.json", scenario), "--html", "day.html")

    data = (berth.directory / "day.html").read_text().split('type="application/json">')[1].split("</script>")[0]
    states = [state for frame in json.loads(data)["frames"] for state in frame["deployments"]]
    assert [(state["running"], state["replicas"]) for state in states] == [(0, 2), (2, 2), (0, 0)]
