#include "agent/drivers/container/registry.h"

#include <algorithm>

#include "formats/base64.h"
#include "formats/json.h"
#include "model/text.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr std::string_view kHub = "docker.io";
/// The name under which `docker login` stores that registry's credentials.
constexpr std::string_view kHubServer = "https://index.docker.io/v1/";

/// The registry that a key of `config.json` means. The key may be a URL, and Docker Hub has several names.
std::string registry_of(std::string_view key) {
  if (const std::size_t scheme = key.find("://"); scheme != std::string_view::npos) key.remove_prefix(scheme + 3);
  const std::string host = lower(key.substr(0, key.find('/')));
  return host == "index.docker.io" || host == "registry-1.docker.io" ? std::string(kHub) : host;
}

std::string to_base64url(const std::string& text) {
  std::string coded = to_base64(text);
  std::ranges::replace(coded, '+', '-');
  std::ranges::replace(coded, '/', '_');
  return coded;
}

std::string text_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Empty where the entry holds no credentials.
std::string header_for(const std::string& key, const Json& entry) {
  Json login{{"username", text_at(entry, "username")},
             {"password", text_at(entry, "password")},
             {"identitytoken", text_at(entry, "identitytoken")},
             {"serveraddress", key}};
  const std::string pair = from_base64(text_at(entry, "auth"));
  if (const std::size_t colon = pair.find(':'); colon != std::string::npos) {
    login["username"] = pair.substr(0, colon);
    login["password"] = pair.substr(colon + 1);
  }
  return text_at(login, "username").empty() && text_at(login, "identitytoken").empty() ? "" : to_base64url(dump(login));
}

}  // namespace

ImageName::ImageName(const std::string& image) : registry(kHub), version("latest") {
  const std::size_t digest = image.find('@');
  repository = image.substr(0, digest);
  if (const std::size_t tag = repository.find(':', repository.rfind('/') + 1); tag != std::string::npos) {
    if (tag + 1 < repository.size()) version = repository.substr(tag + 1);
    repository.resize(tag);
  }
  if (digest != std::string::npos && digest + 1 < image.size()) version = image.substr(digest + 1);
  const std::string first = repository.substr(0, repository.find('/'));
  if (first != repository && (first == "localhost" || first.find_first_of(".:") != std::string::npos))
    registry = registry_of(first);
}

RegistryLogin login_for(const std::string& registry, const fs::path& docker_config) {
  const fs::path file = docker_config / "config.json";
  RegistryLogin login{.server = registry == kHub ? std::string(kHubServer) : registry,
                      .note = fmt::format("there is no login for {} in {}", registry, file.string())};
  if (docker_config.empty() || !is_there(file)) return login;
  Json config = parse_or_discard(read_file(file).value_or(""));
  if (!config.is_object()) return {.note = fmt::format("{} cannot be read as JSON", file.string())};
  for (const auto& [key, entry] : config["auths"].items()) {
    if (registry_of(key) == registry && login.header.empty()) login.header = header_for(key, entry);
  }
  if (!login.header.empty()) login.note = "with the login in " + file.string();
  std::string helper = text_at(config, "credsStore");
  for (const auto& [key, name] : config["credHelpers"].items()) {
    if (registry_of(key) == registry && name.is_string()) helper = name.get<std::string>();
  }
  if (!helper.empty()) login.helper = "docker-credential-" + helper;
  return login;
}

RegistryLogin login_from_secret(const std::string& registry, const std::string& secret) {
  const std::string header =
      header_for(registry == kHub ? std::string(kHubServer) : registry, {{"auth", to_base64(trim(secret))}});
  return {.header = header,
          .note = header.empty() ? "the pod's own login is not USER:PASSWORD" : "with the pod's own login"};
}

std::string header_from_helper(const std::string& server, const std::string& output) {
  const Json answer = parse_or_discard(output);
  const std::string user = text_at(answer, "Username");
  const std::string secret = text_at(answer, "Secret");
  return header_for(
      server, user == "<token>" ? Json{{"identitytoken", secret}} : Json{{"username", user}, {"password", secret}});
}

}  // namespace berth::agent
