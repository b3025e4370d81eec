#pragma once

#include <map>
#include <optional>
#include <string>

#include "os/beneath.h"

namespace berth::agent {

struct ArtifactRequest {
  /// http://, https://, or git::URL.
  std::string source;
  /// What messages call it. They never hold `source` or a header's value, which may have secrets in them.
  std::string shown;
  /// Empty, or md5:HEX, sha1:HEX, sha256:HEX or sha512:HEX.
  std::string checksum;
  /// For git: a branch, tag or commit.
  std::string ref;
  std::map<std::string, std::string> headers;
  /// Applies if the URL's file name ends like an archive or a compressed file.
  bool unpack = true;
  /// `path` is the file itself, and not the directory that it goes in under the URL's file name.
  bool as_file = false;
  /// It must exist. Nothing is written outside it.
  fs::path root;
  /// Relative to `root`.
  fs::path path;
  std::optional<Owner> owner;
};

}  // namespace berth::agent
