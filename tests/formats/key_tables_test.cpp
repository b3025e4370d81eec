// Specs are generated from the schema, and so from the tables of keys. A new key is tested here without an edit.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/members.h"
#include "formats/reading.h"
#include "formats/spec/deployment_schema.h"
#include "formats/spec/write.h"
#include "model/random.h"

namespace berth {
namespace {

/// Makes random values in the shapes that the schema describes.
class SpecGenerator {
 public:
  explicit SpecGenerator(std::uint64_t seed) : random_(seed) {}

  /// A valid deployment with about half of all the keys. They are added one by one, each in a value that is accepted.
  Json deployment() {
    Json spec{{"name", "web"}};
    for (const auto& [key, schema] : definitions_.at("deployment").at("properties").items()) {
      for (int tries = random_.percent(50) ? 10 : 0; tries > 0; --tries) {
        Json larger = spec;
        larger[key] = value(schema);
        if (!SpecReader(Purpose::Plan).add({"f", dump(larger), Format::JSON})) continue;
        spec = std::move(larger);
        break;
      }
    }
    return spec;
  }

 private:
  Json one_of(const Json& list) { return list.at(random_.below(list.size())); }

  Json value(const Json& schema) {
    if (schema.contains("examples") && random_.below(2) == 0) return one_of(schema["examples"]);
    if (schema.contains("$ref")) return value(definitions_.at(schema["$ref"].get<std::string>()));
    if (schema.contains("anyOf")) return value(one_of(schema["anyOf"]));
    if (schema.contains("enum")) return one_of(schema["enum"]);
    const Json type = schema.at("type").is_array() ? one_of(schema["type"]) : schema["type"];
    if (type == "object") return object(schema);
    if (type == "array") return Json::array({value(schema.at("items"))});
    if (type == "boolean") return random_.below(2) == 0;
    if (type == "string") return one_of(Json::array({"word", "/path"}));
    const int least = schema.value("minimum", 0);
    return random_.between(least, std::min(schema.value("maximum", 9), least + 200));
  }

  /// About three keys, as more would seldom all be valid.
  Json object(const Json& schema) {
    Json map = Json::object();
    const Json properties = schema.value("properties", Json::object());
    for (const auto& [key, member] : properties.items()) {
      if (random_.below(properties.size() + 2) < 3) map[key] = value(member);
    }
    for (const Json& key : schema.value("required", Json::array()))
      map[key.get<std::string>()] = value(properties.at(key.get<std::string>()));
    if (schema.at("additionalProperties").is_object() && random_.below(2) == 0)
      map["other"] = value(schema["additionalProperties"]);
    return map;
  }

  Random random_;
  const Json definitions_ = deployment_schema("").at("$defs");
};

TEST(KeyTables, EveryMemberOfASpecIsReadAndWrittenBack) {
  SpecGenerator generator(1);
  members::Coverage coverage;
  // It goes on while a member is still unset, so that a key that is seldom valid does not fail by chance.
  for (int i = 0; i < 150 || (i < 5000 && !coverage.never_changed().empty()); ++i) {
    const std::string typed = dump(generator.deployment());
    const Spec spec = specs_in({"f", typed}).at(0);
    for (const std::string& text : {dump(write_spec(spec)), to_yaml(write_spec(spec))})
      ASSERT_TRUE(specs_in({"f", text}).at(0) == spec) << typed << " is written as " << text;
    coverage.add(spec);
  }
  EXPECT_THAT(coverage.never_changed(), testing::IsEmpty())
      << "No spec set these. Each needs a row in its struct's table, with examples if its values have a special form.";
}

TEST(KeyTables, TheTestNoticesAMemberThatNothingSets) {
  members::Coverage coverage;
  coverage.add(Mount{.name = "a", .path = "/a", .readonly = true, .scratch = true});
  EXPECT_THAT(coverage.never_changed(), testing::Contains("berth::Mount member 3"));
  EXPECT_THAT(coverage.never_changed(), testing::Not(testing::Contains("berth::Mount member 2")));
}

TEST(KeyTables, ProblemsComeInTheOrderOfReadingWhateverTheFilesOrder) {
  SpecReader reader(Purpose::Plan);
  const auto read = reader.add({"f",
                                "{network: 1, update: 1, movable: 1, strategy: 1, directories: /a, stop_signal: 1,"
                                " expand: 1, secrets: 1, env: 1, name: A}"});
  EXPECT_THAT(read.error().message,
              testing::MatchesRegex("f:[^\n]* name: .* env: .* secrets: .* expand: .* stop_signal: .* directories: .*"
                                    " strategy: .* movable: .* update: .* network: .*"));
}

}  // namespace
}  // namespace berth
