#include <stdexcept>

#include "fuzz/targets.h"
#include "model/text.h"
#include "templates/template.h"

namespace berth::fuzz {
namespace {

constexpr std::string_view kFuzzedSecret = "s3cr3t-v4lu3";

void require_safe_message(const std::string& message, std::string_view text) {
  if (printable(message) != message) throw std::logic_error("a message holds a control character");
  // The fuzzer may learn the secret from comparisons, and write a part of it into the template.
  if (message.find(kFuzzedSecret) != std::string::npos && text.find("v4lu3") == std::string_view::npos)
    throw std::logic_error("a message holds a secret");
}

}  // namespace

bool go_template(std::string_view text) {
  if (const auto variables = templates::parse_variables(text); !variables)
    require_safe_message(variables.error().message, text);

  const std::string secret(kFuzzedSecret);
  const std::map<std::string, std::string> env = {{"A", secret}};
  const Input input{.addresses = {{"b", "10.0.0.1", 80, {"a"}, "pod", "project", "node", "c"}},
                    .secrets = {{"a", secret}, {"a/b", secret}, {"a/c/d", "{\"e\": [1]}"}}};
  const auto find = [&](const InputKey& key) { return key.name.starts_with('z') ? nullptr : &input; };
  const auto checked = templates::check(text, {});
  const auto rendered = templates::render(text, {}, {env, "project", find});
  if (!checked && (rendered || rendered.error().message != checked.error().message))
    throw std::logic_error("check and render disagree");
  if (!rendered && !rendered.error().message.starts_with("line ")) throw std::logic_error("a message has no line");
  require_safe_message(rendered ? rendered->waits_for : rendered.error().message, text);
  return rendered.has_value();
}

}  // namespace berth::fuzz
