"""A server's data directory in which only the tokens show that it has held a cluster."""

import contextlib
import sqlite3

import pytest


@pytest.mark.parametrize("left", ["nothing", "an empty file", "a database without tables"])
def test_no_cluster_is_founded_over_the_tokens_of_another(cluster, berth, left):
    cluster.start_server()
    cluster.server.stop()
    data = cluster.server.data
    for file in data.glob("berth.db*"):
        file.unlink()
    if left != "nothing":
        with contextlib.closing(sqlite3.connect(data / "berth.db")) as database:
            database.executescript("" if left == "an empty file" else "VACUUM")
    before = {file: file.read_bytes() for file in data.iterdir() if file.is_file()}

    message = berth.refusal("server", "--listen", cluster.address, "--data-dir", data)

    assert f"{data}/berth.db is damaged" in message and "--restore" in message
    assert {file: file.read_bytes() for file in data.iterdir() if file.is_file()} == before
