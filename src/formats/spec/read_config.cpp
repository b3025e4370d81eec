#include "formats/spec/read_config.h"

#include <algorithm>

#include "model/text.h"

namespace berth {
namespace {

void read_section(Reader& in, const Value& map, const std::string& prefix, Settings& settings) {
  constexpr auto kSections =
      names("scheduling", "scheduler", "liveness", "network", "audit", "projects", "weights", "constraints");
  for (const Value& member : in.members(map)) {
    const std::string spelled = prefix + std::string(member.key);
    const bool section = std::ranges::count(kSections, member.key) > 0;
    if (member.is_map() && (section || member.size > 0)) {
      read_section(in, member, spelled + '.', settings);
      continue;
    }
    if (!member && section) continue;
    const auto key = setting_key(spelled);
    if (!key) {
      in.problem(member, key.error().message);
      continue;
    }
    std::string text;
    if (std::vector<std::string> words; member.is_list() && key->ends_with(".allow")) {
      if (!in.read(member, words)) continue;
      text = join(words, ",");
    } else if (!in.read(member, text)) {
      continue;
    }
    Config scratch;
    if (const auto set = set_value(scratch, *key, text); !set) in.problem(member, set.error().message);
    if (!settings.emplace(*key, text).second) in.problem(member, fmt::format("{} is set twice", *key));
  }
}

}  // namespace

Settings read_settings(Reader& in, const Value& map) {
  Settings settings;
  read_section(in, map, "", settings);
  return settings;
}

Result<Settings> read_config_file(const std::string& path) {
  const auto document = Source::read(path).and_then(parse);
  if (!document) return propagate(document);
  if (document->roots().empty()) return Settings{};
  Reader in(*document);
  if (document->roots().size() > 1 && document->roots()[1])
    in.problem(document->roots()[1], "a configuration is one document");
  Settings settings = read_settings(in, document->roots().front());
  return in.result().map([&] { return std::move(settings); });
}

}  // namespace berth
