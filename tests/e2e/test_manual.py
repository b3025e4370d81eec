"""The manual's commands print what its pages show, and its links lead somewhere."""

import contextlib
import itertools
import re

import pytest

from harness import ROOT, wait_for
from manual import Reader, Step, agrees, anchors, links, steps

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
FIRST_CLUSTER = "docs/first-cluster.md"
OFFLINE = re.compile(r"berth (place|simulate|convert|init)\b")


@pytest.fixture
def reader(berth, cluster):
    """`cluster` starts nothing. It holds a free port, and points BERTH_ADDR at it."""
    with contextlib.closing(Reader(berth, cluster.address)) as reader:
        yield reader


def test_the_first_cluster_survives_a_lost_node_and_is_cleaned_up(lan, reader):
    reader.follow([Step("", "unset BERTH_NAMES"), *steps(FIRST_CLUSTER)])

    wait_for("its processes to end", reader.processes, lambda left: not left)
    assert [path.name for path in reader.directory.iterdir()] == ["examples"]


def test_the_shop_is_updated_under_load_and_cleaned_up(reader):
    reader.follow(steps("docs/first-application.md"))

    wait_for("its processes to end", reader.processes, lambda left: not left)


@pytest.mark.parametrize("page", ["docs/affinity.md", "docs/spread.md", "docs/gpus.md", "docs/autoscaling.md",
                                  "docs/planning.md", "docs/kubernetes.md", "docs/neighbours.md"])
def test_a_guide_that_needs_no_server(reader, page):
    assert steps(page)

    reader.follow(steps(page))


@pytest.mark.parametrize("page", ["docs/tuning.md", "docs/simulation.md"])
def test_a_guide_that_uses_the_first_cluster(reader, page):
    assert steps(page)
    reader.follow(itertools.takewhile(lambda step: step.section != "Lose a node", steps(FIRST_CLUSTER)))

    reader.follow(steps(page))


@pytest.mark.parametrize("page", ["README.md", "docs/nomad.md"])
def test_the_commands_that_need_no_server(reader, page):
    offline = []
    for step in steps(page):
        lines = list(filter(OFFLINE.match, step.lines()))
        offline += [step] if lines == step.lines() else [Step(step.section, line) for line in lines]
    assert offline

    reader.follow(offline)


def test_a_command_that_fails_is_noticed_though_the_next_succeeds(reader):
    with pytest.raises(AssertionError, match="exited with 1"):
        reader.follow([Step("", "berth convert missing.yaml | cat\nberth version\n")])


def test_output_may_differ_only_in_times_ids_and_the_instruction_set():
    shown = "Placed 6 in 40µs (spread, AVX2).\n...\nweb-7hqf6wqy  w1  0.59\n"
    printed = "Placed 6 in 1.2ms (spread, scalar).\n\nmore\nweb-vak6tb3x w1 0.59\n"

    assert agrees(shown, printed)
    for old, new in [("6 in", "5 in"), ("spread", "binpack"), ("w1", "w2"), ("0.59", "0.58"), ("59\n", "59\nmore\n")]:
        assert not agrees(shown, printed.replace(old, new))


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link.partition("#")[0] for link in links(README)}

    assert [page.name for page in PAGES if page not in listed] == []
