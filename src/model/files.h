#pragma once

#include <map>
#include <string>

// What is put into a pod before its program starts. A `path` is relative to `volume` if that is set, and else to a
// process's working directory or a container's root.
namespace berth {

/// The values of `File::on_change` that are not signals.
constexpr std::string_view kRestartOnChange = "restart";
constexpr std::string_view kNothingOnChange = "none";

struct File {
  std::string path;
  std::string volume;
  std::string content;
  /// Whether `content`, or the file that `source` names, is a template.
  bool is_template = false;
  /// A template that is in the pod, as an artifact brings it. It is relative to `source_volume`, as `path` is to
  /// `volume`.
  std::string source;
  std::string source_volume;
  int mode = 0644;
  /// Whether its lines are also loaded as variables.
  bool env = false;
  /// What a new rendering does to the program: a signal's name, kRestartOnChange or kNothingOnChange.
  std::string on_change{kRestartOnChange};
  /// Empty is `{{` and `}}`.
  std::string left_delimiter;
  std::string right_delimiter;

  bool operator==(const File&) const = default;
};

struct Artifact {
  /// A URL, or `git::` and a URL.
  std::string source;
  /// The directory that it goes in or, with `as_file`, the file that it becomes.
  std::string path;
  std::string volume;
  /// Such as `sha256:HEX`.
  std::string checksum;
  /// A branch, tag or commit of git's.
  std::string ref;
  std::map<std::string, std::string> headers;
  bool unpack = true;
  bool as_file = false;

  bool operator==(const Artifact&) const = default;
};

}  // namespace berth
