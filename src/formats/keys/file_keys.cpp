#include "formats/keys/file_keys.h"

#include <re2/re2.h>

#include <set>

#include "formats/document/local_file.h"
#include "formats/keys/name_syntax.h"
#include "model/file_place.h"
#include "model/signals.h"
#include "model/text.h"
#include "templates/template.h"

namespace berth::keys {
namespace {

constexpr std::size_t kMostFiles = 256;
constexpr std::size_t kMostArtifacts = 64;

/// Always octal, as chmod reads it.
Result<int> parse_mode(std::string_view text) {
  static const RE2 kMode("(?:0o?)?([0-7]{3})");
  if (int mode = 0; RE2::FullMatch({text.data(), text.size()}, kMode, RE2::Octal(&mode))) return mode;
  return invalid("{} is not a mode; write three octal digits, as in \"0644\"", quote(text));
}

struct FileMode : Parsed<parse_mode> {
  static Json write(int mode) { return fmt::format("{:04o}", mode); }
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", Json::array({"string", "integer"})}, {"pattern", "^(0o?)?[0-7]{3}$"}};
  }
};

Result<std::string> parse_on_change(std::string_view text) {
  if (text == kRestartOnChange || text == kNothingOnChange || signal_named(text)) return std::string(text);
  return invalid("{} is not restart, none or a signal such as SIGHUP", quote(text));
}

struct OnChange : Parsed<parse_on_change> {
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", "string"}, {"pattern", "^(restart|none|SIG[A-Z0-9]+)$"}};
  }
};

/// Reads a file of the client's, which is named relative to the document.
void read_local_file(Reader& in, const Value& value, std::string& content) {
  std::string name;
  if (!in.read(value, name)) return;
  if (!in.may_read_files()) return in.problem(value, "only `berth deploy` reads other files; give the text itself");
  Result<std::string> text = read_local_text(directory_of(in.document()) / name, "; make it an artifact");
  if (!text) return in.problem(value, text.error().message);
  content = std::move(*text);
}

template <bool IsTemplate>
Key<File> local_file_key(std::string_view name, std::string_view description) {
  return {.name = name,
          .description = description,
          .read =
              [](Reader& in, const Value& /*map*/, const Value& value, File& file) {
                file.is_template = IsTemplate;
                read_local_file(in, value, file.content);
              },
          .schema = Text::schema};
}

template <bool IsTemplate>
Key<File> content_key(std::string_view name, std::string_view description) {
  return key<Text, &File::content>(name, description)
      .read_by([](Reader& in, const Value& /*map*/, const Value& value, File& file) {
        file.is_template = IsTemplate;
        in.read(value, file.content);
      })
      .written_by([](const File& file) {
        return file.is_template == IsTemplate && file.source.empty() ? Json(file.content) : Json();
      });
}

void check_file(Reader& in, const Value& map, File& file) {
  const auto given = [&](std::string_view key) { return static_cast<bool>(map[key]); };
  if (std::ranges::count_if(names("content", "from", "template", "template_from", "source"), given) != 1)
    return in.problem(map, "needs exactly one of content, from, template, template_from and source");
  file.is_template = file.is_template || !file.source.empty();
  if (!file.is_template) return;
  const auto parsed = templates::check(file.content, {file.left_delimiter, file.right_delimiter});
  if (!parsed) in.problem(map[given("template_from") ? "template_from" : "template"], parsed.error().message);
}

/// Reports a path that is not within the pod.
std::optional<FilePlace> checked_place(Reader& in, const Value& value, const PodTemplate& pod, const std::string& path,
                                       const std::string& volume) {
  auto place = place_in_pod(pod, path, volume);
  if (place) return std::move(*place);
  in.problem(value, place.error().message);
  return std::nullopt;
}

bool is_in_image(const PodTemplate& pod, const FilePlace& place) {
  return pod.driver() == Driver::Container && place.volume == nullptr;
}

struct ArtifactSource : Parsed<parse_artifact_source> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"pattern", "^(https?://|git::)"}}; }
};

struct Checksum : Parsed<parse_checksum> {
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", "string"}, {"pattern", "^(md5|sha1|sha256|sha512):"}};
  }
};

void check_artifact(Reader& in, const Value& map, Artifact& artifact) {
  const bool is_git = artifact.source.starts_with("git::");
  if (is_git && !artifact.checksum.empty()) in.problem(map["checksum"], "is not for git; give a commit as ref");
  if (!is_git && !artifact.ref.empty()) in.problem(map["ref"], "is only for git");
}

}  // namespace

Result<std::string> parse_artifact_source(std::string_view text) {
  const bool known = text.starts_with("http://") || text.starts_with("https://") || text.starts_with("git::");
  if (known && !has_control_character(text)) return std::string(text);
  return invalid("must start with https://, http:// or git::");
}

Result<std::string> parse_checksum(std::string_view text) {
  static const RE2 kChecksum("md5:[0-9a-f]{32}|sha1:[0-9a-f]{40}|sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");
  if (RE2::FullMatch(lower(text), kChecksum)) return lower(text);
  return invalid("{} is not a checksum; write sha256: and 64 hexadecimal digits, or the like for md5, sha1 or sha512",
                 quote(text));
}

const KeyTable<File>& file_keys() {
  static const KeyTable<File> kKeys(
      {.name = "file", .check = check_file, .one_of_json = R"([
    {"required": ["content"]}, {"required": ["from"]}, {"required": ["template"]}, {"required": ["template_from"]},
    {"required": ["source"]}
  ])"},
      {
          key<Text, &File::path>("path", "Relative for a process or with volume, and else absolute.").required(),
          key<Text, &File::volume>("volume", "The named volume that it is in."),
          content_key<false>("content", "Its text."),
          local_file_key<false>("from", "A file beside the spec, which the client reads."),
          content_key<true>("template", "A Go template, which is rendered on the node."),
          local_file_key<true>("template_from", "A template beside the spec, which the client reads."),
          key<Text, &File::source>("source", "A template that is in the pod, as an artifact brings it."),
          key<Text, &File::source_volume>("source_volume", "The named volume that source is in."),
          key<FileMode, &File::mode>("mode", "Its permissions, in octal."),
          key<Flag, &File::env>("env", "Also loads its KEY=VALUE lines as variables."),
          key<OnChange, &File::on_change>("on_change",
                                          "What a new rendering does to the program: restart, none or a signal."),
          key<Name, &File::left_delimiter>("left_delimiter", "In place of {{."),
          key<Name, &File::right_delimiter>("right_delimiter", "In place of }}."),
      });
  return kKeys;
}

const KeyTable<Artifact>& artifact_keys() {
  static const KeyTable<Artifact> kKeys(
      {.name = "artifact", .check = check_artifact},
      {
          key<ArtifactSource, &Artifact::source>("source", "A URL, or git:: and a repository's.").required(),
          key<Text, &Artifact::path>("path", "The directory that it goes in."),
          key<Text, &Artifact::volume>("volume", "The named volume that path is in."),
          key<Checksum, &Artifact::checksum>("checksum", "Of the download. With one, a node fetches it only once."),
          key<Name, &Artifact::ref>("ref", "A branch, tag or commit of git's."),
          key<HeaderMap, &Artifact::headers>("headers", "HTTP headers to send."),
          key<Flag, &Artifact::unpack>("unpack", "Whether an archive is unpacked."),
          key<Flag, &Artifact::as_file>("as_file", "Makes path the file itself."),
      });
  return kKeys;
}

void read_files(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  std::set<std::pair<std::string, std::string>> taken;
  ListOf<Nested<file_keys>, kMostFiles>::read(in, list, spec.pod.files, [&](const Value& item, const File& file) {
    if (const auto place =
            item["path"] ? checked_place(in, item["path"], spec.pod, file.path, file.volume) : std::nullopt) {
      if (place->relative.empty() || file.path.ends_with('/'))
        in.problem(item["path"], "is a directory; name a file in it");
      if (!taken.emplace(place->volume != nullptr ? place->volume->name : "", place->relative).second)
        in.problem(item["path"], "is written twice");
    }
    if (file.source.empty()) return;
    const auto source = checked_place(in, item["source"], spec.pod, file.source, file.source_volume);
    if (source && is_in_image(spec.pod, *source))
      in.problem(item["source"], "must be within one of the container's named volumes");
  });
}

void read_artifacts(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  ListOf<Nested<artifact_keys>, kMostArtifacts>::read(
      in, list, spec.pod.artifacts, [&](const Value& item, const Artifact& artifact) {
        const Value& path = item["path"] ? item["path"] : item;
        const auto place = checked_place(in, path, spec.pod, artifact.path, artifact.volume);
        if (place && is_in_image(spec.pod, *place))
          in.problem(path, "must be within one of the container's named volumes; add one with scratch: true");
        if (place && artifact.as_file && place->relative.empty())
          in.problem(path, "must name a file, because of as_file");
      });
}

}  // namespace berth::keys
