// A container's variables and mounts, and the ConfigMaps and Secrets that they come from.

#include <openssl/evp.h>
#include <re2/re2.h>

#include <filesystem>

#include "formats/document/parsers.h"
#include "formats/keys/parse_names.h"
#include "formats/kubernetes/program.h"
#include "model/find_in.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr Fates kVolumeFates{
    .used = "configMap emptyDir hostPath name persistentVolumeClaim secret",
    .unsupported =
        "awsElasticBlockStore azureDisk azureFile cephfs cinder csi downwardAPI ephemeral fc flexVolume flocker "
        "gcePersistentDisk gitRepo glusterfs image iscsi nfs photonPersistentDisk portworxVolume projected "
        "quobyte rbd scaleIO storageos vsphereVolume"};

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  const auto padding = static_cast<int>(std::ranges::count(text, '='));
  return size < padding ? std::nullopt : std::optional(bytes.substr(0, size - padding));
}

/// The variables of one container: those whose values are known, and those that a template finds on the node.
class Variables {
 public:
  explicit Variables(Program& program) : program_(program) {}

  void take_all_of(const Section& source) {
    for (const bool is_secret : {false, true}) {
      const Section reference = checked(source, is_secret ? "secretRef" : "configMapRef", {"name optional"});
      if (!reference) continue;
      const auto entries = entries_of(program_, reference, is_secret, reference.text("name"));
      if (!entries) report_missing(reference, is_secret);
      for (const auto& [key, entry] : entries.value_or(Labels()))
        set(source, source.text("prefix") + key, entry, is_secret);
    }
  }

  void take(const Section& variable) {
    const std::string name = variable.text("name");
    const Section from =
        checked(variable, "valueFrom", {"configMapKeyRef fieldRef secretKeyRef", "", "fileKeyRef resourceFieldRef"});
    if (!from) return set(variable, name, expanded(variable, "value", variable.text("value")), false);
    if (const Section field = checked(from, "fieldRef", {"apiVersion fieldPath"})) return take_field(name, field);
    const bool is_secret = static_cast<bool>(from["secretKeyRef"]);
    const Section reference = checked(from, is_secret ? "secretKeyRef" : "configMapKeyRef", {"key name optional"});
    if (!reference) return;
    const auto entries = entries_of(program_, reference, is_secret, reference.text("name"), {reference.text("key")});
    if (const std::string* entry = entries ? find_in(*entries, reference.text("key")) : nullptr) {
      set(variable, name, *entry, is_secret);
    } else if (is_secret && !entries && !reference.flag("optional")) {
      set(variable, name, secret_reader(reference, reference.text("name"), reference.text("key")), true);
    } else {
      report_missing(reference, is_secret);
    }
  }

  void set(const Section& where, const std::string& name, const std::string& text, bool is_action) {
    if (is_action && !parse_variable_name(name))
      return where.unsupported("", quote(name) + " cannot be a variable's name here");
    (is_action ? known_ : found_).erase(name);
    (is_action ? found_ : known_)[name] = text;
  }

  /// With each `$(NAME)` filled in, and `$$` made `$`.
  [[nodiscard]] std::string expanded(const Section& where, std::string_view key, const std::string& text) const {
    static const RE2 kReference(R"((?s)(.*?)\$(?:\$|\(([^)]*)\)))");
    std::string result;
    re2::StringPiece rest(text);
    re2::StringPiece before;
    for (re2::StringPiece name; RE2::Consume(&rest, kReference, &before, &name);) {
      const std::string variable(name);
      const std::string* value = find_in(known_, variable);
      if (found_.contains(variable))
        where.unsupported(
            key, fmt::format("the value of {} is known only on the node; have a shell read it", quote(variable)));
      result += std::string(before) + (name.data() == nullptr ? "$"
                                       : value != nullptr     ? *value
                                                              : "$(" + variable + ')');
      if (result.size() > limits::kSpecBytes)
        hcl::fault(where.offset(), "is longer than the limit of 2 MiB once it is filled in");
    }
    return result + std::string(rest);
  }

  void finish() {
    Datum::Map env;
    for (const auto& [name, text] : known_) env[name] = text;
    if (!env.empty()) program_.keys["env"] = Datum(std::move(env)).at(program_.container["env"].offset());
    std::string lines;
    for (const auto& [name, action] : found_) lines += fmt::format("{}={{{{{} | toJSON}}}}\n", name, action);
    if (lines.empty()) return;
    program_.files.emplace_back(Datum::Map{
        {"path", "/berth/variables"}, {"template", lines}, {"env", Datum::boolean(true)}, {"on_change", "none"}});
  }

 private:
  static void report_missing(const Section& reference, bool is_secret) {
    if (!reference.flag("optional"))
      reference.unsupported("", fmt::format("the {} {}, or its key, is not among the files; deploy them together",
                                            is_secret ? "Secret" : "ConfigMap", quote(reference.text("name"))));
  }

  void take_field(const std::string& name, const Section& field) {
    const Spec& spec = program_.workload.spec;
    const std::string path = field.text("fieldPath");
    if (path == "metadata.namespace") return set(field, name, spec.project, false);
    if (path == "spec.nodeName") return set(field, name, R"(env "BERTH_NODE")", true);
    if (path != "metadata.name")
      return field.unsupported("fieldPath", "must be metadata.name, metadata.namespace or spec.nodeName");
    const bool has_ordinal = program_.workload.id.kind == "StatefulSet";
    set(field, name,
        has_ordinal ? fmt::format(R"(print "{}-" (env "BERTH_REPLICA"))", spec.name) : R"(env "BERTH_POD")", true);
  }

  Program& program_;
  Labels known_;
  Labels found_;
};

void mount_entries(Program& program, const Section& mount, const Section& source, bool is_secret) {
  const std::string name = source.text(is_secret ? "secretName" : "name");
  const std::vector<Section> items = checked_items(source, "items", {"key mode path"});
  std::set<std::string> keys;
  for (const Section& item : items) keys.insert(item.text("key"));
  const auto entries = entries_of(program, source, is_secret, name, keys);
  const auto add_file = [&](const std::string& key, const std::string& path, const Section& giver_of_mode,
                            const char* mode_key) {
    if (mount["subPath"] && mount.text("subPath") != path) return;
    const std::string* entry = entries ? find_in(*entries, key) : nullptr;
    if (entry == nullptr && (entries || !is_secret)) {
      if (!source.flag("optional")) source.unsupported("", fmt::format("{} has no key {}", quote(name), quote(key)));
      return;
    }
    const std::filesystem::path directory = mount.text("mountPath");
    Datum::Map file{{"path", (mount["subPath"] ? directory : directory / path).string()}};
    file[is_secret ? "template" : "content"] = is_secret ? "{{" + secret_reader(source, name, key) + "}}" : *entry;
    if (is_secret) file["on_change"] = "none";
    // YAML writes a mode in octal, and JSON in decimal.
    if (const std::string mode = giver_of_mode.text(mode_key); !mode.empty())
      file["mode"] = mode.starts_with('0') ? mode : fmt::format("{:04o}", giver_of_mode.whole(mode_key).value_or(0));
    program.files.push_back(Datum(std::move(file)).at(mount.offset()));
  };
  if (!entries && (!is_secret || items.empty())) {
    if (!source.flag("optional"))
      source.unsupported("", fmt::format("the {} {} is not among the files; deploy them together",
                                         is_secret ? "Secret" : "ConfigMap", quote(name)));
    return;
  }
  for (const Section& item : items)
    add_file(item.text("key"), item.text("path"), item["mode"] ? item : source, item["mode"] ? "mode" : "defaultMode");
  for (const auto& [key, entry] : items.empty() ? entries.value_or(Labels()) : Labels())
    add_file(key, key, source, "defaultMode");
}

/// A volume of Berth's is one replica's, and lies on its node.
void check_claim(const Program& program, const Section& claim) {
  const std::string name = claim.text("claimName");
  const Workload& own = program.workload;
  const bool is_shared = own.spec.replicas > 1 || own.spec.kind == Kind::System ||
                         std::ranges::any_of(program.manifests.workloads, [&](const Workload& other) {
                           return &other != &own && other.id.project == own.id.project &&
                                  std::ranges::count(other.shape->claims, name) > 0;
                         });
  if (is_shared)
    return claim.unsupported("claimName", "several pods would share it, and a volume of Berth's is one replica's");
  claim.warning("claimName", "becomes a volume on the disk of the pod's node, which starts empty and is not copied");
}

/// The source of the mount in Berth's form. Empty if it has become files, or cannot be carried over.
Datum::Map mount_source(Program& program, const Section& mount, const std::vector<Section>& volumes) {
  const std::string name = mount.text("name");
  const Controller* controller = program.workload.controller;
  if (controller != nullptr && controller->claim_templates.contains(name)) {
    mount.warning("name", "becomes a volume on the disk of each replica's node, which is not copied");
    return {{"name", made_dns_safe(name)}, {"subpath", mount["subPath"]}};
  }
  const auto volume = std::ranges::find(volumes, name, [](const Section& each) { return each.text("name"); });
  if (volume == volumes.end()) {
    mount.unsupported("name", "is not under the pod's volumes");
  } else if (const Section config = checked(*volume, "configMap", {"defaultMode items name optional"})) {
    mount_entries(program, mount, config, false);
  } else if (const Section secret = checked(*volume, "secret", {"defaultMode items optional secretName"})) {
    mount_entries(program, mount, secret, true);
  } else if (const Section host = checked(*volume, "hostPath", {"path type"})) {
    const std::string path = host.text("path") + (mount["subPath"] ? '/' + mount.text("subPath") : "");
    return {{"path", path},
            {"create", Datum::boolean(host.text("type").empty() || host.text("type") == "DirectoryOrCreate")}};
  } else if (const Section claim = checked(*volume, "persistentVolumeClaim", {"claimName", "readOnly"})) {
    check_claim(program, claim);
    const bool is_a_run = program.workload.id.kind == "CronJob";
    if (is_a_run) claim.unsupported("", "each run of a schedule starts with empty volumes");
    return {{"name", made_dns_safe(claim.text("claimName"))},
            {"subpath", mount["subPath"]},
            {"scratch", Datum::boolean(is_a_run)}};
  } else if (checked(*volume, "emptyDir", {"", "medium sizeLimit"}) || volume->members().size() == 1 ||
             volume->members().contains("emptyDir")) {
    return {{"name", made_dns_safe(name)}, {"subpath", mount["subPath"]}, {"scratch", Datum::boolean(true)}};
  }
  return {};
}

}  // namespace

std::string secret_reader(const Section& where, const std::string& name, const std::string& key) {
  const auto stored = parse_secret_name(name + '/' + key);
  if (!stored) where.unsupported("", stored.error().message);
  return fmt::format(R"(key "{}")", stored.value_or("missing"));
}

std::optional<std::map<std::string, std::string>> entries_of(Program& program, const Section& where, bool is_secret,
                                                             const std::string& name,
                                                             const std::set<std::string>& only) {
  const Value* object = find_in(program.manifests.inventory.companions(),
                                ObjectId{program.workload.id.project, is_secret ? "Secret" : "ConfigMap", name});
  if (object == nullptr) return std::nullopt;
  std::map<std::string, std::string> entries;
  const auto is_wanted = [&](const Value& entry) { return only.empty() || only.contains(std::string(entry.key)); };
  for (const Value& entry : (*object)[is_secret ? "data" : "binaryData"].children()) {
    if (!is_wanted(entry)) continue;
    const std::optional<std::string> bytes = from_base64(trim(entry.text));
    if (!bytes || !is_utf8(*bytes) || bytes->find('\0') != std::string::npos)
      where.unsupported("", fmt::format("the key {} of {} is not text in base64", quote(entry.key), quote(name)));
    else
      entries[std::string(entry.key)] = *bytes;
  }
  for (const Value& entry : (*object)[is_secret ? "stringData" : "data"].children()) {
    if (is_wanted(entry)) entries[std::string(entry.key)] = entry.text;
  }
  if (!is_secret) return entries;
  for (auto& [key, entry] : entries) {
    if (entry.size() > limits::kSecretBytes) where.unsupported("", quote(key) + " is larger than the limit of 64 KiB");
    program.manifests.secrets[{program.workload.spec.project, fmt::format("{}/{}", name, key)}] =
        std::exchange(entry, secret_reader(where, name, key));
  }
  return entries;
}

void add_environment_and_command(Program& program) {
  const Section& container = program.container;
  Variables variables(program);
  const Controller* controller = program.workload.controller;
  const Value* job = controller == nullptr                   ? nullptr
                     : program.workload.id.kind == "CronJob" ? &(*controller->spec)["jobTemplate"]["spec"]
                                                             : controller->spec;
  if (job != nullptr && (*job)["completionMode"].text == "Indexed")
    variables.set(container, "JOB_COMPLETION_INDEX", R"(env "BERTH_REPLICA")", true);
  for (const Section& source : checked_items(container, "envFrom", {"configMapRef prefix secretRef"}))
    variables.take_all_of(source);
  for (const Section& variable : checked_items(container, "env", {"name value valueFrom"})) variables.take(variable);
  for (const char* key : {"command", "args"}) {
    Datum::List words;
    for (const std::string& word : container.texts(key)) words.emplace_back(variables.expanded(container, key, word));
    if (!words.empty()) program.keys[key] = Datum(std::move(words)).at(container[key].offset());
  }
  variables.finish();
}

void add_mounts(Program& program) {
  const std::vector<Section> volumes = checked_items(program.pod, "volumes", kVolumeFates);
  Datum::List mounts;
  for (const Section& mount :
       checked_items(program.container, "volumeMounts",
                     {"mountPath name readOnly subPath", "recursiveReadOnly", "mountPropagation subPathExpr"})) {
    Datum::Map source = mount_source(program, mount, volumes);
    if (source.empty()) continue;
    source.insert({{"mount", (std::filesystem::path("/") / mount.text("mountPath")).string()},
                   {"readonly", Datum::boolean(mount.flag("readOnly"))}});
    mounts.push_back(Datum(std::move(source)).at(mount.offset()));
  }
  program.keys["volumes"] = std::move(mounts);
}

}  // namespace berth::kubernetes
