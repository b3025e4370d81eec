#include "cli/environment.h"

#include <cstdlib>

namespace berth::cli {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::filesystem::path default_directory(const std::string& part) {
  std::filesystem::path base = environment("XDG_DATA_HOME");
  if (base.empty()) base = environment("HOME").empty() ? "/var/lib" : environment("HOME") + "/.local/share";
  return base / "berth" / part;
}

}  // namespace berth::cli
