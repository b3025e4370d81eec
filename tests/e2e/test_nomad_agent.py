"""One job gives the same files, variables and order of tasks on Berth as on a real Nomad agent."""

import os
import shutil
import subprocess

import pytest

from harness import PATIENCE, ROOT, wait_for

JOB = ROOT / "tests/jobs/compared.nomad"
# Without these it would look for Consul, for updates and for a cloud's metadata.
NOMAD_CONFIGURATION = """
disable_update_check = true
consul {
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}
client {
  cpu_total_compute = 4000
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }
}
"""


def results(out):
    wait_for("the last task", (out / "done").exists)
    return {file.name: file.read_text() for file in out.iterdir()}


def on_berth(cluster, out):
    out.mkdir()
    cluster.start(workers=1)
    cluster.berth.run("deploy", JOB, "--var", f"out={out}", "--wait")
    return results(out)


def test_the_tasks_of_a_job_run_in_nomads_order(cluster, tmp_path):
    seen = on_berth(cluster, tmp_path / "out")

    assert seen["order"].splitlines() == ["sidecar", "first", "follows", "main", "sidecar stops", "last"]
    assert (seen["conf"], seen["own"]) == ('MAIN 0=a 1=b "shop"\n640\n', "")


@pytest.mark.skipif(not shutil.which("nomad"), reason="nomad is not on the PATH")
def test_a_real_nomad_agent_gives_the_same(lan, cluster, tmp_path):
    """It runs in the test's own network, which leads nowhere."""
    out = tmp_path / "nomad-out"
    out.mkdir()
    configuration = cluster.berth.write("agent.hcl", NOMAD_CONFIGURATION)
    env = os.environ | {"NOMAD_ADDR": "http://127.0.0.1:4646"}
    with (tmp_path / "nomad.log").open("w") as log:
        agent = subprocess.Popen(["nomad", "agent", "-dev", "-config", configuration], stdout=log, stderr=log)
    try:
        submit = ["nomad", "job", "run", "-detach", "-var", f"out={out}", JOB]
        wait_for("Nomad to take the job", lambda: subprocess.run(submit, env=env, capture_output=True).returncode == 0)
        expected = results(out)
    finally:
        agent.terminate()
        agent.wait(PATIENCE)

    assert on_berth(cluster, tmp_path / "out") == expected
