// Reading what users write, and what they are told when it is wrong.

#include <gtest/gtest.h>

#include "formats/reading.h"
#include "formats/spec/read_config.h"
#include "model/limits.h"

namespace berth {
namespace {

constexpr std::int64_t kGibibyte = 1 << 30;

using Cases = std::vector<std::pair<std::string, std::string>>;

Result<> read_specs(Source source) { return SpecReader(Purpose::Plan).add(std::move(source)); }
Result<> read_nodes(Source source) { return NodeReader().add(std::move(source)); }

void expect_refusal(const Result<>& result, const std::string& start, const std::string& words) {
  const std::string message = result ? "accepted" : result.error().message;
  EXPECT_TRUE(message.starts_with(start) && message.find(words) != std::string::npos)
      << "wanted " << start << " and " << words << "\ngot " << message;
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(ReadSpecs, ANameAloneGivesTheDefaultsInEveryFormat) {
  for (const std::string text : {"name: web", R"({"name": "web"})", "deployment: {name: web}", "- name: web",
                                 "name,cpu\nweb,\n", "\xef\xbb\xbf[{\"name\": \"web\"}]"}) {
    EXPECT_TRUE(specs_in({"f", text}) == std::vector{Spec{.name = "web"}}) << text;
  }
}

TEST(ReadSpecs, TheKindChangesTheDefaults) {
  const auto specs = specs_in({"f", "{name: a, kind: system}\n---\n{name: b, kind: batch}\n---\n"});
  ASSERT_EQ(specs.size(), 2);
  EXPECT_EQ(specs[0].priority, 70);
  EXPECT_EQ(specs[1].pod.restart, RestartPolicy::OnFailure);
}

TEST(ReadSpecs, ACommandThatIsAStringRunsUnderTheShell) {
  EXPECT_EQ(specs_in({"f", "{name: a, command: sleep 1}"}).at(0).pod.command,
            (std::vector<std::string>{"/bin/sh", "-c", "sleep 1"}));
}

TEST(ReadSpecs, ScalarsKeepTheTextThatWasTyped) {
  using Env = std::map<std::string, std::string>;
  EXPECT_EQ(specs_in({"f", "name: a\nenv: {A: 007, B: no, C: 1.10, D: null, E: ''}"}).at(0).pod.env,
            (Env{{"A", "007"}, {"B", "no"}, {"C", "1.10"}, {"D", "null"}, {"E", ""}}));
  EXPECT_EQ(specs_in({"f", R"({"name": "a", "env": {"A": 1.10 , "B": true, "C": "\u00e9\n"}})"}).at(0).pod.env,
            (Env{{"A", "1.10"}, {"B", "true"}, {"C", "é\n"}}));
}

TEST(ReadSpecs, OwnKeysBeatMergedOnesAndEarlierMergesBeatLater) {
  const auto specs = specs_in({"f", R"(
- &a {name: a, replicas: &n 2, resources: &small {cpu: 1}}
- &b {name: b, replicas: 3, priority: 9, resources: *small}
- name: c
  <<: [*a, *b]
- <<: *b
  name: d
  replicas: *n
)"});
  for (const std::size_t i : {2, 3}) {
    EXPECT_EQ(std::tuple(specs.at(i).replicas, specs.at(i).priority, specs.at(i).pod.resources.cpu.value),
              std::tuple(2, 9, 1000))
        << i;
  }
}

TEST(ReadSpecs, EachMistakeIsNamedWithItsFileAndLine) {
  const Cases cases{
      {"replica: 3", R"(unknown key "replica"; did you mean "replicas"?)"},
      {"name: again", R"(the key "name" is given twice)"},
      {"deployment: {name: x}", "the name is given twice"},
      {"project: Shop", "not DNS-safe"},
      {"project: " + repeated("a", 64), "limit of 63"},
      {"kind: cron", "must be service, batch or system"},
      {"replicas: -1", "at least 0"},
      {"replicas: 1.5", "whole number"},
      {"replicas: [1]", "expected a single value"},
      {"replicas: 10000001", "above the limit"},
      {"priority: 0", "at least 1"},
      {"image: 'a b'", "not the name of an image"},
      {"command: []", "cannot be empty"},
      {"env: [A]", "expected a map"},
      {"env: {A=B: c}", "not a variable's name"},
      {"secrets: [1A]", "not a variable's name"},
      {"ports: [70000]", "not a port"},
      {"ports: ['81:80', '81:82']", "host port 81 is listed twice"},
      {"directories: [a/../b]", "not within the working directory"},
      {"directories: [..]", "not within the working directory"},
      {"volumes: [{name: a.b}]", "not a volume's name"},
      {"volumes: [{mount: /a}]", "needs either a name"},
      {"volumes: [{path: a}]", "not an absolute path"},
      {"resources: {memory: 256}", "resources.memory: \"256\" has no unit; write 256m"},
      {"resources: {memroy: 1g}", "did you mean \"memory\""},
      {"resources: {gpus: 1}", "did you mean \"gpu\""},
      {"resources: {tpu: 0.5}", "whole number"},
      {"restart: maybe", "must be always, on_failure or never"},
      {"stop_grace: soon", "not a duration"},
      {"healthcheck: {path: /a}", "there are no ports"},
      {"healthcheck: {}", "exactly one of"},
      {"update: {max_surge: 0}", "both 0"},
      {"update: {deadline: 5s}", "longer than min_healthy"},
      {"movable: perhaps", "true or false"},
      {"constraints: [{value: a}]", "constraints[0]: \"attribute\" is missing"},
      {"constraints: [{attribute: a}]", "\"value\" is missing"},
      {"constraints: [{attribute: a, operator: like, value: b}]", "unknown operator"},
      {"constraints: [{attribute: a, value: [b, c]}]", "a list needs the operator"},
      {"constraints: [{attribute: a, operator: regexp, value: '('}]", "not a valid pattern"},
      {"constraints: [{attribute: a, operator: version, value: new}]", "not a version comparison"},
      {"constraints: [{attribute: a, operator: is_set, value: b}]", "takes no value"},
      {"constraints: [{attribute: a, operator: is_set, value: [b]}]", "takes no value"},
      {"constraints: [{attribute: a, operator: set_contains, value: []}]", "at least one value"},
      {"constraints: [" + repeated("{attribute: a, value: b},", 65) + "]", "the limit is 64"},
      {"affinities: [{attribute: a, value: b, weight: 0}]", "cannot be 0"},
      {"affinities: [{attribute: a, value: b, weight: 101}]", "limit of 100"},
      {"spreads: [{attribute: a, targets: {x: 70, y: 31}}]", "sum to 101%"},
      {"spreads: [{attribute: a}, {attribute: '${meta.a}'}]", "a second spread"},
      {"spreads: [{attribute: a, max_skew: 1, targets: {x: 1}}]", "for even spreads"},
      {"max_per: {node: 0}", "at least 1"},
      {"max_per: {rack: 1, '${meta.rack}': 2}", "a second cap"},
      {"node_preference_strength: required", "needs a node_preference"},
      {"strategy: custom", "cannot be chosen"},
      {"env: *nowhere", "no anchor of this name"},
      {"<<: 3", "takes a map"},
      {"user: a: b", "not valid YAML"},
  };
  for (const auto& [line, words] : cases)
    expect_refusal(read_specs({"web.yaml", "# A comment\nname: web\n" + line + "\n"}), "web.yaml:3:", words);
}

TEST(ReadSpecs, MistakesInJsonAreNamedWithTheirLine) {
  const Cases cases{{R"("replica": 1})", "did you mean"},      {R"("name": "b"})", "given twice"},
                    {R"("replicas": 01})", "not valid JSON"},  {R"("replicas": nul})", "not valid JSON"},
                    {R"("movable": tru})", "not valid JSON"},  {"}", "not valid JSON"},
                    {R"("replicas": 1} x)", "not valid JSON"}, {R"("replicas": 1}{})", "not valid JSON"},
                    {R"("env": {"A": "b)", "not valid JSON"}};
  for (const auto& [line, words] : cases)
    expect_refusal(read_specs({"web.json", "{\"name\": \"web\",\n" + line, Format::JSON}), "web.json:2:", words);
}

TEST(ReadSpecs, EveryMistakeOfAFileIsReportedAtOnceUpToAScreenful) {
  expect_refusal(read_specs({"f", "name: A\nkind: b\n"}), "f:1:1: name: ", "\nf:2:1: kind: ");
  expect_refusal(read_specs({"f", repeated("- name: A\n", 100)}), "f:1:", "and 70 more");
}

TEST(ReadSpecs, RunningNeedsAnImageOrACommand) {
  expect_refusal(SpecReader(Purpose::Run).add({"f", "name: web"}), "f:1:", "needs an image or a command");
}

TEST(ReadSpecs, ADeploymentIsGivenOnceAcrossFiles) {
  SpecReader reader(Purpose::Plan);
  ASSERT_TRUE(reader.add({"one", "[{name: web}, {name: web, project: shop}]"}));
  expect_refusal(reader.add({"two", "name: web"}), "two:1:", "already given in one");
}

TEST(ReadSpecs, AFileWithNothingToReadIsRefused) {
  for (const auto& [text, words] : Cases{{" \n", "is empty"},
                                         {"# nothing\n", "holds no deployment"},
                                         {"[]", "holds no deployment"},
                                         {"name: \xff", "not UTF-8"}}) {
    expect_refusal(read_specs({"f", text}), "f:", words);
  }
  expect_refusal(SpecReader(Purpose::Plan).add_files({"no/such.yaml"}), "no/such.yaml: ", "No such file");
}

TEST(Limits, AreRefusedByName) {
  for (const Format format : {Format::JSON, Format::YAML}) {
    EXPECT_TRUE(parse({"f", repeated("[", 64) + repeated("]", 64), format}));
    for (const int depth : {65, 100'000})
      expect_refusal(read_specs({"f", repeated("[", depth) + repeated("]", depth), format}), "f:1:", "limit of 64");
  }
  expect_refusal(read_specs({"f", std::string(limits::kYamlBytes + 1, 'a'), Format::YAML}), "f:", "16 MiB");
  expect_refusal(read_specs({"f", "[{name: a, replicas: 6000000}, {name: b, replicas: 6000000}]"}),
                 "f:1:", "10,000,000 replicas");
  expect_refusal(read_nodes({"f", "[{name: a, count: 600000}, {name: b, count: 600000}]"}), "f:1:", "1,000,000 nodes");
}

TEST(Limits, CountAliasesAsExpanded) {
  std::string wide = "a0: &a0 [x]\n";
  std::string deep = wide;
  for (int i = 1; i < 70; ++i) {
    wide += fmt::format("a{0}: &a{0} [{1}]\n", i, repeated(fmt::format("*a{}, ", i - 1), 10));
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  expect_refusal(read_specs({"f", wide}), "f:8:", "10,000,000 values");
  expect_refusal(read_specs({"f", deep}), "f:64:", "limit of 64");
  expect_refusal(read_specs({"f", "a: &a [*a]"}), "f:1:", "no anchor");
  const std::string long_text = "a: &a " + std::string(limits::kMebibyte, 'x') + "\nb: [" + repeated("*a, ", 300) + "]";
  expect_refusal(read_specs({"f", long_text}), "f:2:", "256 MiB");
}

TEST(ReadNodes, ACountNumbersThemAndTheListMayBeWrapped) {
  const auto nodes =
      nodes_in({"f", "nodes:\n- {name: web, count: 2, status: cordoned, resources: {cpu: 1, memory: 1g}}"});
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_TRUE(nodes[1].cordoned);
  EXPECT_TRUE(nodes[1].machine ==
              (Machine{.name = "web-2", .capacity = {{1000}, {kGibibyte}, {kUndeclared}, {kUndeclared}}}));
}

TEST(ReadNodes, EachMistakeIsNamedWithItsFileAndLine) {
  const std::string size = "resources: {cpu: 1, memory: 1g}";
  const Cases cases{
      {"name: a-1, " + size, "already a node called \"a-1\""},
      {"name: a, count: 2, " + size, "already a node called \"a-1\""},
      {size, "\"name\" is missing"},
      {"name: b", "\"resources\" is missing"},
      {"name: b, resources: {cpu: 1}", "\"memory\" is missing"},
      {"name: b, lables: {}, " + size, "did you mean \"labels\""},
      {"name: b, status: up, " + size, "must be ready, not_ready, dead or cordoned"},
      {"name: b, labels: {node: c}, " + size, "always the node's name"},
      {"name: b, pool: x, labels: {pool: y}, " + size, "differs from the node's pool"},
      {"name: b, failures: [never], " + size, "not a duration"},
      {R"(name: "b\e", )" + size, "control character"},
  };
  for (const auto& [entry, words] : cases) {
    expect_refusal(read_nodes({"nodes.yaml", fmt::format("- {{name: a-1, {}}}\n- {{{}}}\n", size, entry)}),
                   "nodes.yaml:2:", words);
  }
}

TEST(ReadCsv, TakesTablesAsPeopleSaveThem) {
  const Machine wanted{
      .name = "n1", .labels = {{"rack", "r1"}}, .capacity = {{1500}, {2 * kGibibyte}, {kUndeclared}, {kUndeclared}}};
  for (const std::string text : {
           "name,cpu,memory,rack\nn1,1.5,2g,r1",
           "sn,cpu_milli,memory_mib,gpu,rack\nn1,1500,2048,0,r1\n",
           "\xef\xbb\xbfHostname,vCPUs,Memory (GB),Rack\r\nn1,1.5,2,r1\r\n,,,\r\n",
           "node;cores;RAM (GiB);rack\nn1;1,5;2;r1\n",
           "name\tcpu\tmem\track\nn1\t1500m\t2 GiB\tr1\n",
           "name, cpu, memory, rack\rn1, 1.5, 2g, r1\r",
           "Our fleet,,,\n\nname,cpu,memory_kb,rack,\n\"n1\",1.5,\"2,097,152\",r1,\n",
       }) {
    const auto nodes = nodes_in({"f", text});
    EXPECT_TRUE(nodes.size() == 1 && nodes[0].machine == wanted) << text;
  }
}

TEST(ReadCsv, KnowsTheOpenbColumnsAndWarnsOnceOfTheRest) {
  SpecReader reader(Purpose::Plan);
  ASSERT_TRUE(reader.add({"f",
                          "name,replicas,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos\na,3,500,1024,2,1000,T4|"
                          "V100,LS\nb,,1,1,0,0,,BE\n"}));
  const Spec wanted{.name = "a",
                    .replicas = 3,
                    .pod = {.resources = {.cpu = {500}, .memory = {kGibibyte}, .countable = {{"gpu", 2}}}},
                    .rules = {.constraints = {{"model", Operator::In, {"T4", "V100"}}}}};
  EXPECT_TRUE(reader.specs().at(0) == wanted);
  EXPECT_EQ(reader.warnings(), std::vector<std::string>{"f: columns not used: qos"});
}

TEST(ReadCsv, EachMistakeIsNamedWithItsFileAndLine) {
  const Cases rows{{"b,1,256,", R"(column "memory": "256" has no unit)"},
                   {"b,,1g,", R"(column "cpu": is empty)"},
                   {"a,1,1g,", "already a node"},
                   {"b,1,1g,x,y", "has 5 cells"},
                   {"b,\"1,500\",1g,", "either of two numbers"},
                   {"b,1,1g,5\"", "stray quote"},
                   {"b,1,1g,\"x", "never closed"},
                   {"\"b\n", "never closed"}};
  for (const auto& [row, words] : rows)
    expect_refusal(read_nodes({"f.csv", "name,cpu,memory,note\na,1,1g,\"two\nlines\"\n" + row, Format::CSV}),
                   "f.csv:4:", words);
  const Cases headers{{"id,cpu,memory", "no column is called"},
                      {"name,cpu", "memory"},
                      {"name,cpu,cores,memory", "the same as the column"}};
  for (const auto& [header, words] : headers)
    expect_refusal(read_nodes({"f.csv", header + "\n", Format::CSV}), "f.csv:1:", words);
  expect_refusal(read_nodes({"f.csv", "name,cpu,memory\ra,1,1g\rb,x,1g\r"}), "f.csv:3:", "not an amount");
}

Result<Settings> settings_in(const std::string& text) {
  const Document document = parse({"f", text}).value();
  Reader in(document);
  Settings settings = read_settings(in, document.roots().at(0));
  return in.result().map([&] { return settings; });
}

TEST(ReadConfig, KeysMayBeNestedOrDotted) {
  EXPECT_EQ(
      settings_in(
          "scheduling: {algorithm: binpack, weights: {}, constraints.max-instances-per-node: 3}\nliveness.check: 1s")
          .value(),
      (Settings{{"scheduling.algorithm", "binpack"},
                {"scheduling.constraints.max_instances_per_node", "3"},
                {"liveness.check", "1s"}}));
}

TEST(ReadConfig, EachMistakeIsNamedWithItsFileAndLine) {
  for (const auto& [line, words] : Cases{{"algoritm: spread", "did you mean"},
                                         {"weights: {cpu: 200}", "from -100 to 100"},
                                         {"strategy: spread", "set twice"}}) {
    expect_refusal(settings_in("scheduling:\n  algorithm: spread\n  " + line).map([](const Settings&) {}),
                   "f:3:", words);
  }
}

}  // namespace
}  // namespace berth
