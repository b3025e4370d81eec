#include "agent/names/hosts_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "model/text.h"
#include "os/descriptor.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// The address, and then the names.
std::vector<std::string> words_in(const std::string& line) {
  std::string entry = line.substr(0, line.find('#'));
  std::ranges::replace(entry, '\t', ' ');
  return split(entry, ' ');
}

}  // namespace

std::string with_services(std::string_view text, const Hosts& hosts) {
  const std::vector<std::string> lines = split(text, '\n');
  std::set<std::string> of_services;
  for (const std::string& line : lines) {
    const std::vector<std::string> words = words_in(line);
    if (words.size() == 2 && words[1].ends_with(".berth")) of_services.insert(words[0]);
  }
  std::string merged;
  std::set<std::string> present;
  for (const std::string& line : lines) {
    const std::vector<std::string> words = words_in(line);
    if (words.size() == 2 && of_services.contains(words[0])) {
      const auto current = hosts.find(words[1]);
      if (current == hosts.end() || current->second != words[0]) continue;
    }
    merged += line + '\n';
    present.insert(words.begin(), words.end());
  }
  for (const auto& [name, address] : hosts) {
    if (!present.contains(name)) merged += fmt::format("{}\t{}\n", address, name);
  }
  return merged;
}

Result<> rewrite_hosts_file(const fs::path& file, const std::string& text) {
  if (read_file(file) == text) return {};
  const Descriptor opened = open_file(file, O_WRONLY | O_CREAT | O_NOFOLLOW);
  if (!opened || fchmod(opened.get(), 0644) != 0 || !write_all(opened, text) ||
      ftruncate(opened.get(), static_cast<off_t>(text.size())) != 0)
    return cannot("write", file.string());
  return {};
}

}  // namespace berth::agent
