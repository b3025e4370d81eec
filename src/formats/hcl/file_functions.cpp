// The only functions that look outside the job. A path is found from the working directory, as Nomad finds it.

#include <fnmatch.h>

#include <filesystem>

#include "formats/base64.h"
#include "formats/document/parsers.h"
#include "formats/document/source.h"
#include "formats/hcl/functions.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

constexpr std::size_t kStepsOfAFile = 100;

std::filesystem::path path_to_visit(const Datum& path, Context& context) {
  // Marked as past a limit, so that `try` cannot silently replace the refusal with its fallback.
  if (!context.may_read_files)
    throw Fault{0, "a job that is sent to a server cannot read files; deploy it with `berth deploy`", true};
  context.allowance.take_steps(kStepsOfAFile);
  const std::string text = path.text();
  const char* home = std::getenv("HOME");
  return text.starts_with("~/") && home != nullptr ? home + text.substr(1) : text;
}

std::string contents(Arguments a, Context& context) {
  const std::filesystem::path path = path_to_visit(a[0], context);
  std::error_code error;
  // This fails for a pipe or a device, which is wanted: reading one might never end.
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) fault(0, "{} cannot be read from the working directory: {}", quote(a[0].text()), error.message());
  context.allowance.take_bytes(size);
  auto source = Source::read(std::filesystem::path(".") / path);
  if (!source) fault(0, "{}", source.error().message);
  return std::move(source->text);
}

Datum text_of_file(Arguments a, Context& context) {
  std::string text = contents(a, context);
  if (!is_utf8(text)) fault(0, "{} is not UTF-8 text; read it with filebase64", quote(a[0].text()));
  return text;
}

Datum matching_files(Arguments a, Context& context) {
  const std::filesystem::path root = path_to_visit(a[0], context);
  const std::string pattern = a[1].text();
  const bool any_depth = pattern.find("**") != std::string::npos;
  const std::string at_top = pattern.starts_with("**/") ? pattern.substr(3) : pattern;
  Datum::List found;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(root, error), end; entry != end; entry.increment(error)) {
    context.allowance.take_steps(kStepsOfAFile);
    if (!any_depth && entry.depth() >= std::ranges::count(pattern, '/')) entry.disable_recursion_pending();
    const std::string name = entry->path().lexically_relative(root);
    const auto matches = [&](const std::string& p) {
      return fnmatch(p.c_str(), name.c_str(), any_depth ? 0 : FNM_PATHNAME) == 0;
    };
    if (entry->is_regular_file(error) && (matches(pattern) || matches(at_top))) found.emplace_back(name);
  }
  return Datum::set(std::move(found));
}

/// With no `.`, `..` or closing slash.
std::filesystem::path normalised(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.empty() ? "." : path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace

Functions file_functions() {
  return {
      {"file", {1, 1, text_of_file}},
      {"filebase64", {1, 1, [](Arguments a, Context& context) -> Datum { return to_base64(contents(a, context)); }}},
      {"fileset", {2, 2, matching_files}},
      {"fileexists",
       {1, 1,
        [](Arguments a, Context& context) {
          std::error_code absent;
          return Datum::boolean(std::filesystem::is_regular_file(path_to_visit(a[0], context), absent));
        }}},
      {"pathexpand",
       {1, 1, [](Arguments a, Context& context) -> Datum { return path_to_visit(a[0], context).string(); }}},
      {"abspath",
       {1, 1,
        [](Arguments a, Context& context) -> Datum {
          return normalised(std::filesystem::current_path() / path_to_visit(a[0], context)).string();
        }}},
      {"basename",
       {1, 1,
        [](Arguments a, Context& context) -> Datum {
          context.allowance.take_steps(a[0].bytes());
          return normalised(a[0].text()).filename().string();
        }}},
      {"dirname",
       {1, 1,
        [](Arguments a, Context& context) -> Datum {
          context.allowance.take_steps(a[0].bytes());
          return normalised(std::filesystem::path(a[0].text()).parent_path()).string();
        }}},
  };
}

}  // namespace berth::hcl
