#include "server/state/backup.h"

#include "formats/json.h"
#include "model/text.h"
#include "os/whole_file.h"
#include "server/auth/crypto.h"

namespace berth {
namespace {

constexpr int kBackupVersion = 1;
constexpr std::string_view kOpening = R"({"format":"berth-backup",)";

std::string closing_for(std::string_view text) { return dump({{"sha256", sha256(text)}}) + '\n'; }

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Result<Backup> parse_backup(const std::string& whole) {
  if (!whole.starts_with(kOpening)) return invalid("not a backup; make one with `berth cluster backup FILE`");
  const std::size_t closing = whole.rfind('\n', whole.size() - 2) + 1;
  std::string_view text = std::string_view(whole).substr(0, closing);
  const bool intact = closing > 0 && whole.substr(closing) == closing_for(text);
  Json head = parse_or_discard(take_line(text));
  if (head.is_object() && head["version"] > kBackupVersion)
    return invalid("has format {} and this release knows {}; use a later release", dump(head["version"]),
                   kBackupVersion);
  if (!intact || !head.is_object()) return invalid("the backup was cut short or changed: its checksum does not match");

  std::vector<Write> records;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const std::size_t space = line.find(' ');
    const Json key = parse_or_discard(line.substr(0, space));
    if (!key.is_string()) return invalid("line {} is not a record", records.size() + 2);
    records.push_back({key.get<std::string>(), std::string(line.substr(space + 1))});
  }
  auto stored = load_all(records);
  if (!stored) return propagate(stored);
  if (!stored->credentials) return invalid("the backup holds no cluster");
  return Backup{std::move(*stored), head.value("secret_key", "")};
}

}  // namespace

Result<std::string> write_backup(Store& store, const std::string& secret_key) {
  std::string text = dump({{"format", "berth-backup"}, {"version", kBackupVersion}, {"secret_key", secret_key}}) + '\n';
  const auto add = [&](std::string_view key, std::string_view value) {
    // The first space on a line ends the key, so any in a node's name are escaped.
    for (const char letter : dump(key)) letter == ' ' ? text += "\\u0020" : text += letter;
    fmt::format_to(std::back_inserter(text), " {}\n", value);
    return Result<>();
  };
  return store.load(add).map([&] {
    text += closing_for(text);
    return std::move(text);
  });
}

Result<Backup> read_backup(const std::filesystem::path& file) {
  const auto text = read_file(file);
  if (!text) return propagate(text);
  auto backup = parse_backup(*text);
  if (!backup) return invalid("{}: {}", printable(file.string()), backup.error().message);
  return backup;
}

}  // namespace berth
