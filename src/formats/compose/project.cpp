#include "formats/compose/project.h"

#include <algorithm>

#include "formats/compose/extends.h"
#include "formats/document/local_file.h"
#include "formats/foreign/rewriting.h"
#include "model/text.h"

namespace berth::compose {
namespace {

namespace fs = std::filesystem;

/// More than any application has, and few enough that each may be compared with all the others.
constexpr std::size_t kMostServices = 1000;

}  // namespace

Project::Project(const Document& document, const Value& root, JobInputs& inputs, Diagnostics& diagnostics)
    : inputs_(inputs), diagnostics_(diagnostics), file_("file", {}, diagnostics) {
  if (root["services"].size > kMostServices)
    hcl::fault(root["services"].offset, "more than the limit of 1,000 services");
  if (may_read_files()) {
    std::error_code ignored;
    directory_ = fs::weakly_canonical(fs::absolute(directory_of(document), ignored), ignored);
    read_dot_env();
  }
  choose_name(interpolated(Datum::from(root["name"]), "name"));
  file_ = Section("file", interpolated(Datum::from(root), ""), diagnostics, /*is_outer=*/true);
  choose_services();
}

std::optional<std::string> Project::variable(const std::string& name) {
  if (std::optional<std::string> given = inputs_.take_text(name)) return given;
  const auto found = dot_env_.find(name);
  return found != dot_env_.end() ? std::optional(found->second) : std::nullopt;
}

Interpolator Project::interpolator(std::size_t offset) {
  return {[this](const std::string& name) { return variable(name); },
          [this, offset](const std::string& name) {
            diagnostics_.warning(offset, fmt::format("the variable {} is not set, and is left empty", quote(name)));
          },
          allowance_};
}

fs::path Project::resolve(const std::string& path) {
  if (path.starts_with('/')) return fs::path(path).lexically_normal();
  if (!may_read_files()) hcl::fault(0, "{} is relative to the file, so only `berth deploy` can read it", quote(path));
  const bool is_in_home = path == "~" || path.starts_with("~/");
  return (is_in_home ? fs::path(variable("HOME").value_or("") + path.substr(1)) : directory_ / path).lexically_normal();
}

bool Project::is_beside_file(const fs::path& path) const {
  return directory_.has_relative_path() && path.string().starts_with((directory_ / "").string());
}

std::string Project::read_text(const std::string& path) {
  if (!may_read_files()) hcl::fault(0, "only `berth deploy` reads other files");
  Result<std::string> text = read_local_text(resolve(path));
  if (!text) hcl::fault(0, "{}", text.error().message);
  allowance_.take_bytes(text->size());
  return std::move(*text);
}

void Project::read_dot_env() {
  if (std::error_code ignored; !fs::is_regular_file(directory_ / ".env", ignored)) return;
  try {
    dot_env_ = parse_env_file(read_text(".env"), interpolator(0));
  } catch (const hcl::Fault& fault) {
    hcl::fault(0, ".env: {}", fault.cause);
  }
}

void Project::choose_name(const Datum& written) {
  std::string chosen = variable("COMPOSE_PROJECT_NAME").value_or("");
  if (chosen.empty() && written) chosen = written.text();
  if (chosen.empty()) chosen = (directory_.has_filename() ? directory_ : directory_.parent_path()).filename().string();
  name_ = made_dns_safe(chosen);
  if (name_.empty() && !chosen.empty()) {
    hcl::fault(written ? written.offset() : 0,
               "{} has no letter from a to z to name a project by; give the file a `name` that has", quote(chosen));
  }
  if (name_.empty()) name_ = "default";
  dot_env_["COMPOSE_PROJECT_NAME"] = chosen;
}

Datum Project::interpolated(const Datum& value, const std::string& key) {
  allowance_.take_steps(1, value.offset());
  if (value.is_list()) {
    Datum::List items;
    for (const Datum& item : value.items()) items.push_back(interpolated(item, key));
    return Datum(std::move(items)).at(value.offset());
  }
  if (value.is_map()) {
    Datum::Map members;
    for (const auto& [name, member] : value.members()) members[name] = interpolated(member, name);
    return Datum(std::move(members)).at(value.offset());
  }
  try {
    return value ? Datum(interpolator(value.offset())(value.text())).at(value.offset()) : value;
  } catch (const hcl::Fault& fault) {
    if (fault.past_limit) throw;
    diagnostics_.problem(value.offset(), printable(key), fault.cause);
    return Datum().at(value.offset());
  }
}

void Project::choose_services() {
  const std::vector<std::string> chosen = split(variable("COMPOSE_PROFILES").value_or(""), ',');
  const auto is_chosen = [&](const std::string& profile) {
    return std::ranges::count(chosen, profile) + std::ranges::count(chosen, "*") > 0;
  };
  const Section all = file_.section("services");
  for (const auto& [name, unused] : all.members()) {
    const Section service("service", with_extends_followed(all, name, allowance_), diagnostics_, /*is_outer=*/true);
    const std::vector<std::string> profiles = service.texts("profiles");
    if (profiles.empty() || std::ranges::any_of(profiles, is_chosen)) {
      services_.emplace(name, service);
    } else {
      service.warning("profiles",
                      fmt::format("{} is left out, unless COMPOSE_PROFILES names one of these", quote(name)));
    }
  }
}

}  // namespace berth::compose
