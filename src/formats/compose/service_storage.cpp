// What is mounted into a service's container: volumes, paths of the host, configs and secrets.

#include <algorithm>

#include "formats/compose/service.h"
#include "formats/document/local_file.h"
#include "formats/keys/parse_names.h"
#include "model/text.h"

namespace berth::compose {
namespace {

namespace fs = std::filesystem;

constexpr Fates kMountKeys{"type source target read_only bind volume tmpfs", "consistency", "image"};
constexpr Fates kVolumeKeys{"name external driver driver_opts", "labels"};
constexpr Fates kGrantKeys{"source target mode", "uid gid"};
constexpr Fates kSourceKeys{"file environment content external name", "labels", "driver driver_opts template_driver"};
/// The most of a directory that travels with a deployment.
constexpr std::size_t kMostCopiedFiles = 64;
constexpr std::size_t kMostCopiedBytes = 512 << 10;

/// `[SOURCE:]TARGET[:OPTIONS]`.
Datum::Map expand_mount(const std::string& text) {
  std::vector<std::string> parts = split(text, ':');
  if (parts.empty() || parts.size() > 3 || text.starts_with(':'))
    hcl::fault(0, "{} is not a volume; write it like data:/var/lib/data or ./conf:/etc/app:ro", quote(text));
  const bool has_options = parts.size() == 3 || (parts.size() == 2 && !parts[1].starts_with('/'));
  const std::vector<std::string> options = split(has_options ? parts.back() : "", ',');
  if (has_options) parts.pop_back();
  const bool is_path = parts.size() == 2 && parts[0].find_first_of("./~") == 0;
  return {{"type", is_path ? "bind" : "volume"},
          {"source", parts.size() == 2 ? parts[0] : ""},
          {"target", parts.back()},
          {"read_only", Datum::boolean(std::ranges::count(options, "ro") > 0)},
          {"bind", Datum::Map{{"create_host_path", "true"}}}};
}

std::vector<Section> mounts_of(const Section& keys) { return long_forms(keys, "volumes", kMountKeys, expand_mount); }

std::string target_of(const Section& mount) {
  const fs::path target = fs::path(mount.text("target")).lexically_normal();
  return (target.has_filename() ? target : target.parent_path()).string();
}

bool is_external(const Section& definition) { return definition["external"].is_map() || definition.flag("external"); }

std::string external_name(const Section& definition, const std::string& key) {
  const std::string name =
      definition["external"].is_map() ? definition.section("external").text("name") : definition.text("name");
  return name.empty() ? key : name;
}

/// The top-level entry that the section's `source` names. Reports one that is not there.
std::optional<Section> definition_of(const Project& project, const std::string& kind, const Section& use,
                                     const Fates& fates) {
  const Section all = project.file().section(kind);
  if (all.members().contains(use.text("source"))) return checked(all, use.text("source"), fates);
  use.problem("", fmt::format("{} is not under the file's own {}", quote(use.text("source")), kind));
  return std::nullopt;
}

Datum copy_of(const std::string& target, std::string content, fs::perms permissions, std::uint32_t offset) {
  const bool is_program = (permissions & fs::perms::owner_exec) != fs::perms::none;
  return Datum(Datum::Map{{"path", target}, {"content", std::move(content)}, {"mode", is_program ? "0755" : "0644"}})
      .at(offset);
}

/// The files to put at `target`, if the path is a text file or a small directory of them. An empty one is there to be
/// written.
Datum::List copies_of(Project& project, const fs::path& source, const std::string& target, std::uint32_t offset) {
  std::error_code failure;
  std::map<std::string, fs::path> found;
  std::size_t entries = 0;
  if (fs::is_regular_file(source, failure)) found[target] = source;
  for (fs::recursive_directory_iterator entry(source, failure), end; entry != end; entry.increment(failure)) {
    if (++entries > kMostCopiedFiles) return {};
    if (!entry->is_directory(failure))
      found[(target / entry->path().lexically_relative(source)).string()] = entry->path();
  }
  Datum::List copies;
  std::size_t bytes = 0;
  for (const auto& [inside, path] : found) {
    Result<std::string> text = read_local_text(path);
    if (!text) return {};
    bytes += text->size();
    if (bytes > kMostCopiedBytes) return {};
    project.allowance().take_bytes(text->size());
    copies.push_back(copy_of(inside, std::move(*text), fs::status(path, failure).permissions(), offset));
  }
  return bytes == 0 ? Datum::List() : copies;
}

/// Returns no volume where files are copied in its place.
Datum::Map bind_mount(Service& service, const Section& mount) {
  const Section options = checked(mount, "bind", {"create_host_path", "selinux recursive", "propagation"});
  const fs::path source =
      mount.attempt("source", [&](const Datum& path) { return service.project.resolve(path.text()); });
  if (!source.empty() && (!mount.text("source").starts_with('/') || service.project.is_beside_file(source))) {
    std::error_code ignored;
    const bool is_read_only = mount.flag("read_only");
    const bool may_copy = is_read_only || fs::is_regular_file(source, ignored);
    if (Datum::List copies =
            may_copy ? copies_of(service.project, source, target_of(mount), mount.offset()) : Datum::List();
        !copies.empty()) {
      if (!is_read_only)
        mount.warning(
            "", fmt::format("each pod gets a copy of {}, so nothing is written back", quote(mount.text("source"))));
      std::ranges::move(copies, std::back_inserter(service.files));
      return {};
    }
    mount.warning("", fmt::format("{} is not copied: it is the path {} of whichever node runs the pod",
                                  quote(mount.text("source")), printable(source.string())));
  }
  return {{"path", (source.has_filename() ? source : source.parent_path()).string()},
          {"create", Datum::boolean(options.flag("create_host_path"))}};
}

/// Where the path is part of the container's own files, they serve as well as a volume that goes with the container.
Datum::Map anonymous_volume(const Service& service, const Section& mount, const std::vector<Section>& all) {
  const std::string target = target_of(mount);
  const auto covers_it = [&](const Section& other) { return target.starts_with(target_of(other) + '/'); };
  if (!service.keys.flag("read_only") && std::ranges::none_of(all, covers_it)) return {};
  mount.warning("", fmt::format("{} starts empty, without what the image has there", quote(target)));
  return {{"name", made_dns_safe("at" + target)}, {"scratch", "true"}};
}

Datum::Map named_volume(const Service& service, const Section& mount) {
  const std::string name = mount.text("source");
  const std::optional<Section> definition = definition_of(service.project, "volumes", mount, kVolumeKeys);
  if (!definition) return {};
  if (is_external(*definition)) return {{"host_volume", external_name(*definition, name)}};
  const Section options = definition->section("driver_opts");
  if (std::ranges::count(split(options.text("o"), ','), "bind") > 0 && options.text("device").starts_with('/'))
    return {{"path", options["device"]}};
  if (!options.members().empty() || (definition->text("driver") != "local" && (*definition)["driver"]))
    definition->unsupported(options ? "driver_opts" : "driver",
                            "Berth's volumes are on a node's own disk; mount this on the nodes, and make it external");
  Datum::Map volume{{"name", made_dns_safe(name)},
                    {"subpath", checked(mount, "volume", {"subpath nocopy", "labels"})["subpath"]}};
  if (const std::string& owner = service.relations.volume_owners.at(name); owner != service.name) {
    volume["of"] = made_dns_safe(owner);
  } else if (service.keys.section("deploy").whole("replicas") > 1 || service.keys.whole("scale") > 1) {
    mount.warning("", fmt::format("each replica has a volume {} of its own", quote(name)));
  }
  return volume;
}

void add_tmpfs(Service& service, const Section& mount) {
  const Section options = checked(mount, "tmpfs", {"size", "mode"});
  Datum::List all = one_or_more(service.deployment["tmpfs"]);
  all.push_back(text_at(mount.offset(), target_of(mount) + (options["size"] ? ":size=" + options.text("size") : "")));
  service.deployment["tmpfs"] = std::move(all);
}

/// The text that a config or a secret gets from a file, a variable or the Compose file itself.
std::string content_of(Project& project, const Section& definition) {
  if (definition["content"]) return definition.text("content");
  if (definition["file"])
    return definition.attempt("file", [&](const Datum& path) { return project.read_text(path.text()); });
  const std::optional<std::string> value = project.variable(definition.text("environment"));
  if (!definition["environment"]) {
    definition.problem("", "needs a file, an environment or external: true");
  } else if (!value) {
    definition.unsupported("environment",
                           fmt::format("the variable {} is not set", quote(definition.text("environment"))));
  }
  return value.value_or("");
}

/// Berth cannot give the file to another user, so one that is meant for another is readable by all.
Datum mode_of(const Section& grant) {
  if (!grant["mode"] || !is_blank(grant["uid"]) || !is_blank(grant["gid"])) return "0444";
  const std::optional<std::int64_t> decimal =
      grant.text("mode").starts_with('0') ? std::nullopt : to_integer(grant.text("mode"));
  return decimal ? text_at(grant["mode"].offset(), fmt::format("{:04o}", *decimal)) : grant["mode"];
}

/// A secret's text is never part of the deployment: the file is a template that reads it.
void add_granted_file(Service& service, const std::string& kind, const Section& grant) {
  const std::optional<Section> definition = definition_of(service.project, kind, grant, kSourceKeys);
  if (!definition) return;
  const std::string name = grant.text("source");
  const bool is_secret = kind == "secrets";
  const fs::path path = fs::path(is_secret ? "/run/secrets" : "/") / (grant["target"] ? grant.text("target") : name);
  Datum::Map file{{"path", path.string()}, {"mode", mode_of(grant)}};
  if (is_secret || is_external(*definition)) {
    const auto stored = parse_secret_name(
        fmt::format("{}/{}", kind, is_external(*definition) ? external_name(*definition, name) : name));
    if (!stored) return grant.problem("", stored.error().message);
    file["template"] = fmt::format("{{{{key \"{}\"}}}}", *stored);
    if (!is_external(*definition)) {
      const std::string& value = service.secrets[{service.project.name(), *stored}] =
          content_of(service.project, *definition);
      if (value.size() > limits::kSecretBytes) definition->problem("", "is larger than the limit of 64 KiB");
    }
  } else {
    file["content"] = content_of(service.project, *definition);
  }
  service.files.push_back(Datum(std::move(file)).at(grant.offset()));
}

}  // namespace

void find_volume_owners(const Project& project, Relations& relations) {
  std::map<std::string, std::map<std::string, bool>> may_write;
  std::map<std::string, int> shared_count;
  for (const auto& [name, keys] : project.services()) {
    for (const Section& mount : mounts_of(keys)) {
      if (mount.text("type") == "volume") may_write[mount.text("source")][name] |= !mount.flag("read_only");
    }
  }
  for (const auto& [volume, users] : may_write) {
    for (const auto& [user, writes] : users) shared_count[user] += users.size() > 1 ? 1 : 0;
  }
  // A borrower waits for the owner, so that must start first. And a pod borrows from only one other.
  for (const auto& [volume, users] : may_write) {
    relations.volume_owners[volume] =
        std::ranges::min_element(users, {}, [&](const auto& user) {
          return std::tuple(relations.depths.at(user.first), -shared_count.at(user.first), !user.second);
        })->first;
  }
}

void add_volumes(Service& service) {
  constexpr std::size_t kMostMounts = 256;
  const std::vector<Section> mounts = mounts_of(service.keys);
  if (mounts.size() > kMostMounts) return service.keys.problem("volumes", "more than the limit of 256");
  Datum::List volumes;
  for (const Section& mount : mounts) {
    const std::string type = mount.text("type");
    Datum::Map volume;
    if (type == "bind") {
      volume = bind_mount(service, mount);
    } else if (type == "volume") {
      volume = mount.text("source").empty() ? anonymous_volume(service, mount, mounts) : named_volume(service, mount);
    } else if (type == "tmpfs") {
      add_tmpfs(service, mount);
    } else {
      mount.unsupported("type", "must be volume, bind or tmpfs");
    }
    if (volume.empty()) continue;
    volume.insert({{"mount", target_of(mount)}, {"readonly", Datum::boolean(mount.flag("read_only"))}});
    volumes.push_back(Datum(std::move(volume)).at(mount.offset()));
  }
  service.deployment["volumes"] = std::move(volumes);
}

void add_configs_and_secrets(Service& service) {
  for (const char* kind : {"configs", "secrets"}) {
    for (const Section& grant : long_forms(service.keys, kind, kGrantKeys, [](const std::string& name) {
           return Datum::Map{{"source", name}};
         }))
      add_granted_file(service, kind, grant);
  }
}

}  // namespace berth::compose
