"""HCL's expressions. Where `nomad` is on the PATH, each expected value is compared with Nomad's own too."""

import json
import shutil

import pytest

from harness import nomad_json

VALUES = {
    '1 + 2 * 3 - 4 / 2 % 3': 5,
    '10 - 2 - 3': 5,
    '-(1.5e1) + 0.1 + 0.2': -14.7,
    '1 < 2 && !(2 <= 1) || false': True,
    '[1 == "1", [1, 2] != [1, 2], "2" * "3"]': [False, False, 6],
    '2 > 1 ? "a" : 1 > 2 ? "b" : "c"': "a",
    '"${1.10} ${007} ${true} ${0.00001} ${9007199254740993}"': "1.1 7 true 0.00001 9007199254740993",
    r'"\u00e9\U0001F600\t\"\\ $${x} %%{y} $ % $$"': 'é😀\t"\\ ${x} %{y} $ % $$',
    '"a ${~ "b" ~}  c"': "abc",
    '"%{ if 1 > 2 }a%{ else }b%{ endif }%{ for i, x in ["p", "q"] }${i}${x}%{ endfor }"': "b0p1q",
    '<<EOT\n  a "${1 + 1}" \\n\n  EOT\n': '  a "2" \\n\n',
    '<<-EOT\n    a\n\n      b\n    EOT\n': "a\n\n  b\n",
    '<<-EOT\n  %{ for x in [1, 2] ~}\n  c${x}\n  %{ endfor ~}\n  EOT\n': "  c1\n  c2\n",
    '["${meta.rack}", "${attr.a-b.0}x", node.class, "${NOMAD_PORT_http}"]':
        ["${meta.rack}", "${attr.a-b.0}x", "${node.class}", "${NOMAD_PORT_http}"],
    '{ a = 1, "b c" : 2\n (upper("d")) = [\n3,\n] }': {"a": 1, "b c": 2, "D": [3]},
    '[{ a = [5, 6] }][0].a.1': 6,
    '[[{ a = [1] }, { a = [2] }][*].a[0], [{ a = [1] }, { a = [2] }].*.a[0]]': [[1, 2], [1]],
    '[for k, v in { b = 1, a = 2, c = 3 } : "${k}${v}" if v < 3]': ["a2", "b1"],
    '{ for x in ["ab", "ac", "b"] : substr(x, 0, 1) => x... }': {"a": ["ab", "ac"], "b": ["b"]},
    '[try({}.a, "none"), can([][0]), can(1)]': ["none", False, True],
    '[max([1, 9]...), min(3, 2), abs(-2), ceil(1.2), floor(-1.2), pow(2, 10), signum(-4), log(8, 2)]':
        [9, 2, 2, 2, -2, 1024, -1, 3],
    '[parseint("ff", 16), range(3), range(5, 0, -2), convert("5", number)]': [255, [0, 1, 2], [5, 3, 1], 5],
    '[upper("é"), lower("ÀB"), title("a_b c-d"), strrev("éa"), strlen("éa"), substr("héllo", -4, 2)]':
        ["É", "àb", "A_b C-D", "aé", 2, "él"],
    '[trim("-a-", "-"), trimspace(" a\\n"), trimprefix("ab", "a"), trimsuffix("ab", "b"), chomp("a\\n\\n")]':
        ["a", "a", "b", "a", "a"],
    '[split(",", "a,,b"), join("-", ["a", 1]), replace("a.b", ".", "/"), indent(2, "a\\nb")]':
        [["a", "", "b"], "a-1", "a/b", "a\n  b"],
    '[regex_replace("a1b22", "([0-9]+)", "<$1>"), regex_replace("abc", "x*", "-")]': ["a<1>b<22>", "-a-b-c-"],
    'format("%5.2f|%-3s|%03d|%q|%v|%t|%x|%%|%[2]s", 1.5, "a", 7, "q", [1], true, 255)':
        ' 1.50|a  |007|"q"|[1]|true|ff|%|a',
    'formatlist("%s:%d", ["a", "b"], 80)': ["a:80", "b:80"],
    '[concat([1], [2]), flatten([[1], [[2]]]), distinct([1, 1, 2]), compact(["", "a"]), reverse("ab")]':
        [[1, 2], [1, 2], [1, 2], ["a"], "ba"],
    '[sort(["b", "10", "9"]), slice([1, 2, 3], 1, 3), chunklist([1, 2, 3], 2), element(["a", "b"], 3)]':
        [["10", "9", "b"], [2, 3], [[1, 2], [3]], "b"],
    '[merge({ a = 1 }, { a = 2, b = 3 }), zipmap(["k"], [1]), keys({ b = 1, a = 2 }), values({ b = 1, a = 2 })]':
        [{"a": 2, "b": 3}, {"k": 1}, ["a", "b"], [2, 1]],
    '[lookup({ a = 1 }, "b", 2), contains(["a"], "a"), length([1, 2]), coalesce(null, "x"), coalescelist([], [1])]':
        [2, True, 2, "x", [1]],
    '[setunion(["b"], ["a", "b"]), setintersection(["a", "b"], ["b"]), setproduct(["a"], ["x", "y"]), index([7], 0)]':
        [["a", "b"], ["b"], [["a", "x"], ["a", "y"]], 7],
    '[base64encode("hi"), base64decode("aGk="), urlencode("a b/é"), md5("a"), substr(sha256("a"), 0, 8)]':
        ["aGk=", "hi", "a+b%2F%C3%A9", "0cc175b9c0f1b6a831c399e269772661", "ca978112"],
    'jsonencode({ a = "<" })': '{"a":"\\u003c"}',
    r'[jsondecode("{\"a\": [1, \"1\", true, null]}"), yamldecode("a: [1, \"1\", b]")]':
        [{"a": [1, "1", True, None]}, {"a": [1, "1", "b"]}],
    'yamlencode({ a = [1, { b = "x", c = [] }], d = { e = true } })':
        '"a":\n- 1\n- "b": "x"\n  "c": []\n"d":\n  "e": true\n',
    '[basename("/a/b/"), dirname("a/b/c"), dirname("a"), file("note.txt"), fileexists("no"), fileset(".", "*.txt")]':
        ["b", "a/b", ".", "noted", False, ["note.txt"]],
}


@pytest.fixture
def job(berth, monkeypatch):
    monkeypatch.chdir(berth.directory)
    berth.write("note.txt", "noted")
    env = "\n".join(f"V{number} = jsonencode({source})" for number, source in enumerate(VALUES))
    return berth.write("values.nomad", 'job "j" {\ngroup "g" {\ntask "t" {\nenv {\n' + env + "\n}\n}\n}\n}\n")


def by_source(env):
    return {source: json.loads(env[f"V{number}"]) for number, source in enumerate(VALUES)}


def test_expressions_have_their_values(berth, job):
    assert by_source(berth.json("convert", job)[0]["env"]) == VALUES


def test_a_job_saved_on_windows_has_the_same_values(berth, job):
    saved = berth.directory / "saved.nomad"
    saved.write_bytes(b"\xef\xbb\xbf" + (berth.directory / job).read_bytes().replace(b"\n", b"\r\n"))

    assert by_source(berth.json("convert", saved)[0]["env"]) == VALUES


@pytest.mark.skipif(not shutil.which("nomad"), reason="nomad is not on the PATH")
def test_nomad_gives_the_same_values(job):
    output = nomad_json(job)

    assert by_source(json.loads(output)["Job"]["TaskGroups"][0]["Tasks"][0]["Env"]) == VALUES


def doubling(step, times=60):
    lines = "".join(f"a{n + 1} = {step.replace('@', f'local.a{n}')}\n" for n in range(times))
    return f'locals {{\na0 = "x"\n{lines}}}\n'


@pytest.mark.parametrize("source, limit", [
    (doubling('"${@}${@}"'), "128 MiB of text"),
    (doubling("[@, @]"), "10,000,000 values"),
    (doubling("[@]", 100), "nested deeper than the limit of 64"),
    (doubling('try(replace("xxxxxxxx", "x", @), "")'), "128 MiB of text"),
    ("locals {\na = [for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 0]]]\n}",
     "4,000,000 steps"),
    ("locals {\na = range(1e15)\n}", "4,000,000 steps"),
    ('locals {\na = indent(1e12, "a")\n}', "128 MiB of text"),
    ("locals {\na = " + "(" * 100_000, "nested deeper than the limit of 64"),
    ("locals {\na = " + "-" * 100_000, "nested deeper than the limit of 64"),
    ('locals {\na = "' + "%{if true}" * 100_000 + '"\n}', "nested deeper than the limit of 64"),
    ("a {\n" * 100_000, "nested deeper than the limit of 64"),
    ("locals {\n" + "".join(f"a{n} = local.a{n + 1}\n" for n in range(5000)) + "}", "deeper than the limit of 600"),
    ('job "j" {\ndynamic "group" {\nfor_each = range(100000)\nlabels = ["g${group.key}"]\ncontent {}\n}\n}',
     "4,000,000 steps"),
    ("#" * (16 * 2**20 + 1), "16 MiB"),
], ids=lambda value: value[:30])
def test_an_expression_that_grows_without_bound_is_refused_by_a_named_limit(berth, source, limit):
    assert limit in berth.refusal("convert", berth.write("runaway.nomad", source))


@pytest.mark.parametrize("source, message", [
    ('job "j" {\n  type = "batch\n}', '2:10: this quote is not closed on its line'),
    ('job "j" {\n  group "g" {\n}', '1:1: the block "job" is never closed'),
    ('job "j" {\n  type = "a"\n  type = "b"\n}', '3:3: the key "type" is given twice'),
    ("job \"j\" {\n  type = 'batch'\n}", "text goes in straight double quotes"),
    ('job "j" {\n  type = <<EOT\nbatch\n}', "2:10: this heredoc is never closed"),
    ('job "j" {\n  type = "${A:-b}"\n}', "write $${...}"),
    ('job "j" {\n  type = uper("a")\n}', '2:10: Berth has no function "uper"; did you mean "upper"?'),
    ('locals {\n  a = local.b\n  b = local.a\n}', "2:3: local.a depends on itself"),
    ('variable "n" {}\njob "j" {}', '1:1: the variable "n" has no value; give one with --var n=VALUE'),
    ('variable "name" { default = 1 }\njob "j" { type = var.nmae }', 'var.nmae is not declared; did you mean "name"?'),
])
def test_a_fault_is_named_with_its_place(berth, source, message):
    assert message in berth.refusal("convert", berth.write("bad.nomad", source))
