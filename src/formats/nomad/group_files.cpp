// The main task's `template` and `artifact` blocks.

#include <re2/re2.h>

#include "formats/keys/file_keys.h"
#include "formats/nomad/group.h"
#include "formats/nomad/task_paths.h"
#include "model/signals.h"
#include "model/text.h"
#include "templates/template.h"

namespace berth::nomad {
namespace {

/// Sets `path_key` and, for a container, `volume_key`. Returns false once it has reported why it cannot.
bool set_place(Group& group, const Stanza& block, std::string_view key, const std::string& written, Datum::Map& item,
               const std::string& path_key = "path", const std::string& volume_key = "volume") {
  const std::optional<TaskPath> place = task_path(group, written);
  if (!place) {
    block.unsupported(key, "must be a fixed path within the task's directory, such as local/app.conf");
    return false;
  }
  item[path_key] = text_at(block[key].offset(), place->path);
  if (!place->volume.empty()) item[volume_key] = place->volume;
  group.uses_task_volume = group.uses_task_volume || place->volume == group.volume_for(kTaskVolume);
  return true;
}

std::string reaction_to_change(const Stanza& block) {
  const std::string mode = block.text("change_mode");
  if (mode == "noop") return std::string(kNothingOnChange);
  if (mode == "signal") {
    if (std::string signal = upper(block.text("change_signal")); signal_named(signal)) return signal;
    block.unsupported("change_signal", "is not a signal of Linux; write it like SIGHUP");
  } else if (!mode.empty() && mode != "restart") {
    block.unsupported("change_mode",
                      "Berth restarts the task, signals it or leaves it alone; write restart, signal or noop");
  }
  return std::string(kRestartOnChange);
}

bool set_text(Group& group, const Stanza& block, Datum::Map& file) {
  const templates::Delimiters delimiters{block.text("left_delimiter"), block.text("right_delimiter")};
  if (!delimiters.left.empty() && delimiters.left != "{{") file["left_delimiter"] = delimiters.left;
  if (!delimiters.right.empty() && delimiters.right != "}}") file["right_delimiter"] = delimiters.right;
  const std::string source = block.text("source");
  if (source.starts_with('/')) {
    block.unsupported("source", "a template cannot be read from the host; give it as data");
    return false;
  }
  if (!source.empty()) return set_place(group, block, "source", source, file, "source", "source_volume");
  const std::string data = block.text("data");
  const Result<> parsed =
      data.find('\0') == std::string::npos ? templates::check(data, delimiters) : invalid("has a NUL character");
  if (!parsed) block.unsupported("data", parsed.error().message);
  file["template"] = text_at(block["data"].offset(), data);
  return parsed.has_value();
}

std::optional<Datum::Map> file_for(Group& group, const Stanza& block) {
  static const RE2 kPermissions("0?[0-7]{3}");
  Datum::Map file{{"on_change", reaction_to_change(block)}, {"env", Datum::boolean(block.flag("env"))}};
  if (const std::string mode = block.text("perms"); RE2::FullMatch(mode, kPermissions)) {
    file["mode"] = mode;
  } else if (!mode.empty()) {
    block.unsupported("perms", "write three octal digits, as in \"644\"");
  }
  if (!set_text(group, block, file) || !set_place(group, block, "destination", block.text("destination"), file))
    return std::nullopt;
  if (file["path"].text() != ".") return file;
  block.unsupported("destination", "must name a file");
  return std::nullopt;
}

/// The address with its scheme, as go-getter would detect it.
std::string full_source(const std::string& source) {
  static const RE2 kHosted(R"(((?:github|gitlab)\.com/[^/]+/[^/]+?)(?:\.git)?(?:/+(.*))?)");
  static const RE2 kLikeScp("(?:git::)?(git@[^:/]+):/?(.+)");
  std::string first;
  std::string rest;
  if (RE2::FullMatch(source, kHosted, &first, &rest))
    return fmt::format("git::https://{}.git{}{}", first, rest.empty() ? "" : "//", rest);
  if (RE2::FullMatch(source, kLikeScp, &first, &rest)) return fmt::format("git::ssh://{}/{}", first, rest);
  return source;
}

/// Takes go-getter's own options, which may stand in the query, out of the source. The others are the URL's query.
bool set_source(Group& group, const Stanza& block, Datum::Map& artifact) {
  const std::string written = block.text("source");
  const std::size_t mark = std::min(written.find('?'), written.size());
  const std::string source = full_source(written.substr(0, mark));
  const bool is_git = source.starts_with("git::");
  std::vector<std::string> options = split(written.substr(std::min(mark + 1, written.size())), '&');
  for (const auto& [name, value] : block.pairs("options")) options.push_back(name + '=' + value.text());
  std::vector<std::string> query;
  for (const std::string& option : options) {
    const std::string name = option.substr(0, option.find('='));
    const std::string value = group.interpolate(option.substr(std::min(name.size() + 1, option.size())));
    if (name == "checksum" && !is_git && keys::parse_checksum(value)) {
      artifact["checksum"] = value;
    } else if (name == "archive" && value == "false") {
      artifact["unpack"] = Datum::boolean(false);
    } else if (is_git && name == "ref" && !value.empty()) {
      artifact["ref"] = value;
    } else if (is_git && name == "depth") {
      continue;  // The pod gets no history.
    } else if (is_git || name == "checksum" || name == "archive" || name == "filename") {
      block.unsupported(
          "options",
          fmt::format("Berth takes checksum as in sha256:HEX, archive = false and git's ref, and not this {}",
                      quote(name)));
    } else {
      query.push_back(option);
    }
  }
  const std::string url = query.empty() ? source : source + '?' + join(query, "&");
  const auto parsed = keys::parse_artifact_source(url.starts_with("${") ? group.interpolate(url) : url);
  if (!parsed) block.unsupported("source", parsed.error().message);
  artifact["source"] = text_at(block["source"].offset(), parsed.value_or(""));
  return parsed.has_value();
}

std::optional<Datum::Map> artifact_for(Group& group, const Stanza& block) {
  Datum::Map artifact{{"headers", block.pairs("headers")}, {"as_file", Datum::boolean(block.text("mode") == "file")}};
  const std::string destination = block.text("destination").empty() ? "local" : block.text("destination");
  if (!set_source(group, block, artifact) || !set_place(group, block, "destination", destination, artifact))
    return std::nullopt;
  if (block.text("mode") != "file" || artifact["path"].text() != ".") return artifact;
  block.unsupported("destination", "must name a file, because of mode");
  return std::nullopt;
}

}  // namespace

void add_files(Group& group) {
  Datum::List artifacts;
  for (const Stanza& block : group.main.blocks("artifact")) {
    if (auto artifact = artifact_for(group, block)) artifacts.push_back(Datum(std::move(*artifact)).at(block.offset()));
  }
  Datum::List files;
  for (const Stanza& block : group.main.blocks("template")) {
    if (auto file = file_for(group, block)) files.push_back(Datum(std::move(*file)).at(block.offset()));
  }
  group.deployment["artifacts"] = std::move(artifacts);
  group.deployment["files"] = std::move(files);
}

}  // namespace berth::nomad
