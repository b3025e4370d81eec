#include "templates/template.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "fuzz/targets.h"

namespace berth::templates {
namespace {

using TemplateCases = std::vector<std::pair<std::string, std::string>>;

/// Answers as a server would, but never for a name that starts with "slow".
Result<Rendering> render_in_shop(std::string_view text, const Delimiters& delimiters = {}) {
  const std::map<std::string, std::string> env = {{"A", "1"}, {"EMPTY", ""}, {"NOMAD_JOB_NAME", "web"}};
  const std::map<std::string, std::string> secrets = {
      {"db/password", "hunter2"}, {"db/user", "app"}, {"db/replica/host", "r1"}, {"blank", ""}};
  const std::vector<ServiceAddress> addresses = {{"api", "10.0.0.2", 81, {"v2", "http"}, "p2", "shop", "n2", "west"},
                                                 {"api", "10.0.0.1", 80, {"http", "a.b"}, "p1", "shop", "n1", "east"}};
  std::map<InputKey, Input> answers;
  const auto find = [&](const InputKey& key) -> const Input* {
    if (key.name.starts_with("slow")) return nullptr;
    Input& input = answers[key];
    if (key.kind == InputKind::Services) input.addresses = {{.name = "api", .tags = {"v2", "http"}}};
    if (key.kind == InputKind::Service && (key.name == "api" || key.name == "shop/api")) input.addresses = addresses;
    for (const auto& [path, value] : secrets)
      if (key.kind == InputKind::Secrets ? path.starts_with(key.name) : path == key.name) input.secrets[path] = value;
    return &input;
  };
  return render(text, delimiters, {env, "shop", find});
}

std::string template_outcome(std::string_view text, const Delimiters& delimiters = {}) {
  const auto result = render_in_shop(text, delimiters);
  if (!result) return "error: " + result.error().message;
  return result->waits_for.empty() ? result->text : "waits for " + result->waits_for;
}

void expect_outcomes(const TemplateCases& cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(template_outcome(text), expected) << text;
}

void expect_template_errors(const TemplateCases& cases) {
  for (const auto& [text, part] : cases) {
    EXPECT_THAT(template_outcome(text), testing::AllOf(testing::StartsWith("error: line "), testing::HasSubstr(part),
                                                       testing::Not(testing::HasSubstr("hunter2"))))
        << text.substr(0, 200);
  }
}

std::string repeated_text(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Templates, ReadLiteralsCommentsAndTrimMarkers) {
  expect_outcomes({
      {"", ""},
      {"a }} b", "a }} b"},
      {"a \n{{- 1 -}}\n b {{-3}}", "a1b -3"},
      {"a {{/* }} */}} b {{- /* c */ -}} c", "a  bc"},
      {"{{0x1F}} {{0o17}} {{017}} {{0b11}} {{1_000}} {{+2}} {{0}}", "31 15 15 3 1000 2 0"},
      {"{{1.5}} {{.5}} {{1e3}} {{1e6}} {{1e-5}} {{0x1p-2}}", "1.5 0.5 1000 1e+06 1e-05 0.25"},
      {R"({{'a'}} {{'\n'}} {{'é'}} {{"\x41\101\u00e9\"}}"}} {{`a\n`}})", R"(97 10 233 AAé"}} a\n)"},
      {"{{true}} {{.}} {{.A.B}} {{print nil}}", "true <no value> <no value> <nil>"},
  });
  EXPECT_EQ(template_outcome("{{a}} [[- 1 ]]", {"[[", "]]"}), "{{a}}1");
}

TEST(Templates, RunControlStructures) {
  expect_outcomes({
      {"{{if 0}}a{{else if ``}}b{{else if 1}}c{{else}}d{{end}}", "c"},
      {"{{with 0}}a{{else with $x := 2}}{{.}}{{$x}}{{end}}", "22"},
      {"{{$x := 1}}{{if 1}}{{$x := 2}}{{end}}{{$x}}{{if 1}}{{$x = 3}}{{end}}{{$x}}", "13"},
      {"{{range $i, $e := split `,` `a,b`}}{{$i}}{{$e}}{{.}}{{end}}", "0aa1bb"},
      {"{{range $k, $v := sprig_dict `b` 1 `a` 2}}{{$k}}{{$v}}{{end}}", "a2b1"},
      {"{{range 9}}{{if eq . 1}}{{continue}}{{else if eq . 3}}{{break}}{{end}}{{.}}{{end}}", "02"},
      {"{{range sprig_list}}a{{else}}b{{end}}", "b"},
      {"{{template `t` 1}}{{define `t`}}<{{.}}{{$}}>{{end}}{{block `b` 2}}{{.}}{{end}}", "<11>2"},
      {"{{define `t`}}a{{.}}{{end}}{{executeTemplate `t` 1 | toUpper}}", "A1"},
      {"{{(sprig_dict `a` (sprig_dict `b` 7)).a.b | add 1}} {{(sprig_dict).a}}", "8 <no value>"},
      {"{{or 0 2 (divide 0 1)}} {{and 1 0 (divide 0 1)}} {{3 | and 1}} {{not ``}}", "2 0 3 true"},
  });
}

TEST(Templates, HaveGosBuiltins) {
  expect_outcomes({
      {"{{len `é`}} {{index (loop 2 5) 1}} {{slice `abcd` 1 3}} {{slice (loop 3) 1}}", "2 3 bc [1 2]"},
      {"{{eq 1 2 1}} {{ne `a` `a`}} {{lt 1 2}} {{le 2.0 1.0}} {{gt `b` `a`}} {{ge 1 1}}",
       "true false true false true true"},
      {"{{print 1 2 `a` 3}}|{{println 1 `a`}}", "1 2a3|1 a\n"},
      {"{{sprig_dict `a` (sprig_list 1 nil `x`)}}", "map[a:[1 <nil> x]]"},
      {"{{printf `%5d|%-5d|%05d|%+d|%#x|%X|%o|%b|%c|%U|%.3d` 1 2 -3 4 255 255 8 5 65 65 7}}",
       "    1|2    |-0003|+4|0xff|FF|10|101|A|U+0041|007"},
      {"{{printf `%f|%6.2f|%e|%g|%.3g|%t|%%|%T` 1.5 3.14159 1500.0 0.5 1234.0 true 1}}",
       "1.500000|  3.14|1.500000e+03|0.5|1.23e+03|true|%|int"},
      {R"({{printf "%3s|%-3s|%.1s|%q|%x|%*d" "é" "a" "éa" "a\n" "hi" 3 1}})", R"(  é|a  |é|"a\n"|6869|  1)"},
      {"{{printf `%[2]s%[1]s` `a` `b`}} {{printf `%d %s` `a`}} {{printf `` 1}}",
       "ba %!d(string=a) %!s(MISSING) %!(EXTRA int=1)"},
      {"{{urlquery `a b&é`}} {{html `<'&`}} {{js `'<`}}", R"(a+b%26%C3%A9 &lt;&#39;&amp; \'\u003C)"},
  });
}

TEST(Templates, HaveConsulTemplatesHelpers) {
  expect_outcomes({
      {"{{5 | subtract 2}} {{7 | divide 2}} {{7 | divide 2.0}} {{7 | modulo 4}} {{multiply 2 3}}", "3 3 3.5 3 6"},
      {"{{minimum 1 2.5}} {{maximum 1 2}} {{divide -1 -9223372036854775808}}", "1 2 -9223372036854775808"},
      {"{{parseInt `-1`}} {{parseUint ``}} {{parseFloat `1.50`}} {{parseBool `T`}}", "-1 0 1.5 true"},
      {"{{toUpper `aéя`}} {{toLower `AÉ`}} {{toTitle `it's a-bC`}}", "AÉЯ aé It's A-BC"},
      {"{{trimSpace ` a `}}{{trimPrefix `x` `xb`}}{{trimSuffix `x` `cx`}}{{trim `é-` `-édé`}}", "abcd"},
      {"{{split `,` ` a,,b ` | join `+`}} {{replaceAll `a` `bb` `aca`}} {{replaceAll `` `-` `ab`}}",
       "a++b bbcbb -a-b-"},
      {"{{indent 2 `a\n\nb`}}", "  a\n\n  b"},
      {"{{regexMatch `^a.$` `ab`}} {{regexReplaceAll `(a)(?P<n>b)` `${n}$1$1x$$` `cab`}}", "true cba$"},
      {"{{regexReplaceAll `a*` `-` `baac`}}", "-b-c-"},
      {"{{in `abc` `b`}} {{loop 3 | contains 3}} {{containsAll (loop 2) (loop 3)}}", "true false true"},
      {"{{containsAny (loop 0) (loop 3)}} {{containsNone (loop 4 6) (loop 3)}} {{containsNotAll (loop 4) (loop 3)}}",
       "false true true"},
      {"{{scratch.Set `a` 1}}{{scratch.SetX `a` 2}}{{scratch.Get `a`}} {{scratch.Key `b`}}", "1 false"},
      {"{{scratch.MapSet `m` `b` 1}}{{scratch.MapSetX `m` `b` 2}}{{3 | scratch.MapSet `m` `a`}}{{scratch.MapValues "
       "`m`}}",
       "[3 1]"},
      {"{{sprig_default `d` ``}} {{sprig_sub 5 `2`}} {{sprig_repeat 2 `ab`}} {{sprig_quote 1 `a`}}",
       R"(d 3 abab "1" "a")"},
  });
}

TEST(Templates, EncodeAndDecode) {
  expect_outcomes({
      {R"({{parseJSON `{"b":[1,1e6,null],"a":"<"}` | toJSON}})", R"({"a":"\u003c","b":[1,1000000,null]})"},
      {R"({{parseJSON `{"a":[1],"b":{}}` | toJSONPretty}})", "{\n  \"a\": [\n    1\n  ],\n  \"b\": {}\n}"},
      {"{{toUnescapedJSON `<`}}", R"("<")"},
      {R"({{parseJSON `{"a":[{"b":"1","c":"x: y"}],"d":{"e":true},"f":[]}` | toYAML}})",
       "a:\n- b: \"1\"\n  c: 'x: y'\nd:\n  e: true\nf: []"},
      {"{{base64Encode `a???`}} {{base64URLEncode `???`}} {{base64Decode `YWI=`}} {{base64URLDecode `Pz8_`}}",
       "YT8/Pw== Pz8_ ab ???"},
      {"{{md5sum ``}} {{slice (sha256Hex ``) 0 8}}", "d41d8cd98f00b204e9800998ecf8427e e3b0c442"},
  });
}

TEST(Templates, ReadInputs) {
  expect_outcomes({
      {"{{env `A`}}{{env `B`}}{{mustEnv `A`}}{{envOrDefault `B` `b`}}{{envOrDefault `EMPTY` `c`}}", "11b"},
      {"{{key `/db/user`}} {{keyOrDefault `no` `d`}} {{keyOrDefault `blank` `e`}} {{keyExists `blank`}}",
       "app d e true"},
      {"{{range ls `db`}}{{.Key}}={{.Value}} {{.Path}};{{end}}", "password=hunter2 db/password;user=app db/user;"},
      {"{{tree `db/` | explode}}", "map[password:hunter2 replica:map[host:r1] user:app]"},
      {"{{(tree `db` | byKey).replica.host.Value}}{{ls `no`}}", "r1[]"},
      {"{{with nomadVar `db@default`}}{{.user}} {{.user.Value}} {{.Keys}} {{.Metadata.Path}}{{.no}}{{end}}",
       "app app [password user] db"},
      {"{{with nomadVar `db/replica`}}{{.Tuples}} {{.Values}} {{toJSON .}}{{end}}",
       R"([{host r1}] [r1] {"host":"r1"})"},
      {"{{nomadVarList}} {{nomadVarList `db/`}} {{nomadVarExists `no`}}", "[db db/replica] [db/replica] false"},
      {"{{range service `api`}}{{.Address}}:{{.Port}}{{.Tags}} {{end}}", "10.0.0.1:80[a.b http] 10.0.0.2:81[http v2] "},
      {"{{range service `v2.shop/api|any`}}{{.Node}}{{end}}{{range service `a.b.api@east`}}{{.Node}}{{end}}", "n2n1"},
      {"{{service `api` `critical`}}{{service `api@north`}}{{service `none`}}", "[][][]"},
      {"{{range nomadService 1 `k` `v2.api`}}{{.AllocID}}{{end}} {{len (nomadService 1 `k` `api`)}}", "p2 1"},
      {"{{range services}}{{.Name}}{{.Tags}}{{end}} {{len (service `api` | byTag).http}}", "api[http v2] 2"},
  });
}

TEST(Templates, WaitForWhatIsLacking) {
  expect_outcomes({
      {"{{key `no`}}", R"(waits for the secret "no")"},
      {"{{keyOrDefault `slow` `d`}}", R"(waits for the secret "slow")"},
      {"{{service `v1.slow`}}", R"(waits for the service "slow")"},
      {"{{nomadVar (print `jobs/` (env `NOMAD_JOB_NAME`))}}", R"(waits for the secrets under "jobs/web/")"},
      {"{{safeLs `no`}}", R"(waits for the secrets under "no")"},
      {"{{key (key `db/password` | printf `x/%s`)}}", "waits for a secret whose name is computed"},
      {"{{range ls `db`}}{{key .Value}}{{end}}", "waits for a secret whose name is computed"},
      {"{{scratch.MapSet `m` `k` (key `db/password`)}}{{key (scratch.Get `m`).k}}",
       "waits for a secret whose name is computed"},
      {"{{define `t`}}{{key `db/password`}}{{end}}{{key (executeTemplate `t`)}}",
       "waits for a secret whose name is computed"},
  });
  const auto result = render_in_shop("{{(index (service `slow`) 0).Port}}{{key `a`}}{{nomadVar `b`}}");
  ASSERT_TRUE(result);
  EXPECT_EQ(result->used, (std::set<InputKey>{{InputKind::Service, "slow", "shop"},
                                              {InputKind::Secret, "a", "shop"},
                                              {InputKind::Secrets, "b/", "shop"}}));
}

TEST(Templates, ExplainErrorsWithoutQuotingValues) {
  EXPECT_EQ(check("a\né {{ servce `x` }}", {}).error().message,
            R"(line 2, column 6: unknown function "servce"; did you mean "service"?)");
  expect_template_errors({
      {"{{if 0}}{{file `x`}}{{end}}", R"("file" is refused: a template cannot read the host)"},
      {"{{secret `x`}}", "Vault"},
      {"{{1", "no closing }}"},
      {"{{\"a}}", "no closing \""},
      {"{{/* a", "no closing */"},
      {"{{(1}}", "no closing \")\""},
      {"{{if 1}}", R"("if" has no "end")"},
      {"{{end}}", "no if, range or with"},
      {"{{}}", "expected a value"},
      {"{{1x}}", "malformed"},
      {"{{with $x := 1}}{{end}}{{$x}}", R"("$x" is not defined)"},
      {"{{break}}", "outside a range"},
      {"{{define `a`}}1{{end}}{{define `a`}}2{{end}}", "defined twice"},
      {"{{template `a`}}", "not defined"},
      {"{{1 2}}", "only a function"},
      {"{{len}}", "len takes 1 argument, not 0"},
      {"{{eq 1 `1`}}", "cannot compare an integer with a string"},
      {"{{range service `api`}}{{.Adress}}{{end}}", R"(did you mean "Address"?)"},
      {"{{divide 0 1}}", "division by zero"},
      {"{{mustEnv `EMPTY`}}", R"("EMPTY" is empty)"},
      {"{{key `db/password` | mustEnv}}", "the variable is empty"},
      {"{{key `db/password` | parseInt}}", "not an integer"},
      {"{{key `db/password` | parseJSON}}", "not valid JSON"},
      {"{{key `db/password` | base64Decode}}", "not valid Base64"},
      {"{{regexMatch (key `db/password` | print `(`) ``}}", "not valid"},
  });
}

TEST(Templates, StopAtTheirLimits) {
  expect_template_errors({
      {"{{range 9999999999}}{{end}}", "1,000,000 steps"},
      {"{{$x := 1}}{{range 60}}{{$x = sprig_list $x $x}}{{end}}{{$x}}", "1,000,000 steps"},
      {"{{regexMatch `(a|b){999}` (sprig_repeat 1000000 `a`)}}", "1,000,000 steps"},
      {"{{$x := `a`}}{{range 99}}{{$x = print $x $x}}{{end}}", "16 MiB"},
      {"{{sprig_repeat 9223372036854775807 `ab`}}", "16 MiB"},
      {"{{$x := sprig_repeat 1000000 `a`}}{{range 5}}{{$x}}{{end}}", "4 MiB"},
      {"{{range 257}}{{keyExists (print .)}}{{end}}", "256 inputs"},
      {"{{define `t`}}{{template `t`}}{{end}}{{template `t`}}", "limit of 64"},
      {"{{define `t`}}{{executeTemplate `t`}}{{end}}{{template `t`}}", "limit of 64"},
      {"{{define `t`}}{{" + repeated_text("(", 60) + "executeTemplate `t`" + repeated_text(")", 60) +
           "}}{{end}}{{template `t`}}",
       "limit of 256"},
      {"{{" + repeated_text("(", 50000) + "}}", "limit of 64"},
      {repeated_text("{{if 1}}", 10000), "limit of 64"},
      {"{{$x := 1}}{{range 99}}{{$x = sprig_list $x}}{{end}}", "limit of 64"},
      {"{{sprig_repeat 50000 `[` | printf `%[2]s%[1]s` (sprig_repeat 50000 `]`) | parseJSON}}", "limit of 64"},
  });
  EXPECT_EQ(template_outcome("{{if 0}}" + repeated_text("{{else if 0}}", 5000) + "{{else}}a{{end}}"), "a");
}

TEST(Templates, SurviveMutations) {
  const std::string seed =
      "{{define `t`}}{{printf \"%-5.2v\\n\" .}}{{end}}{{range $i, $e := service `a.b@c`}}{{template `t` $e.Port}}"
      "{{else}}{{- /* */ -}}{{end}}{{with nomadVar `a`}}{{.Tuples | toYAML | regexReplaceAll `(.)` `$1`}}{{end}}";
  ASSERT_TRUE(fuzz::go_template(seed));
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text = seed;
    for (int edit = 0; edit <= round % 3; ++edit) {
      const std::string piece = seed.substr(random() % seed.size(), random() % 5);
      const std::size_t at = random() % text.size();
      text.replace(at, random() % 4, piece);
    }
    EXPECT_NO_THROW(fuzz::go_template(text)) << text;
  }
}

TEST(VariableFiles, AreReadAsNomadReadsThem) {
  const auto read = parse_variables(
      "\xEF\xBB\xBF# note\r\n\r\nexport A = b c # note\r\nB=\"x\\n\\u00e9\\ud83d\\ude00 #\" 'y\\n "
      "'\nC=\nd.e=1\nd.e==2");
  ASSERT_TRUE(read) << read.error().message;
  EXPECT_EQ(*read,
            (std::map<std::string, std::string>{{"A", "b c"}, {"B", "x\né😀 # y\\n "}, {"C", ""}, {"d.e", "=2"}}));
  for (const std::string line : {"hunter2", "1hunter2=", "=hunter2", "A=\"hunter2", "A='hunter2", "A=\"hunter2\\q\"",
                                 "A=\"\\ud83d\"", "A=\"\\u0000\"", "A=\x01"}) {
    const auto refused = parse_variables("A=1\n" + line);
    ASSERT_FALSE(refused) << line;
    EXPECT_THAT(refused.error().message,
                testing::AllOf(testing::StartsWith("line 2: "), testing::Not(testing::HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace berth::templates
