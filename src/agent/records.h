#pragma once

#include <string>
#include <string_view>

#include "formats/codec/codec.h"
#include "lifecycle/pod_record.h"
#include "os/directories.h"
#include "os/whole_file.h"

// The records in an agent's data directory. These and the drivers' records are encoded as `formats/codec/codec.h`
// describes.
namespace berth::agent {

struct Identity {
  /// The version of the stored format, for the whole directory.
  int format = 0;
  /// The agent's id, drawn at random when the directory is created.
  std::string agent;
  /// The id of its cluster. Empty until it has joined one.
  std::string cluster;
};

/// See NodeInputs.
struct StoredInputs {
  std::vector<Input> inputs;
};

using lifecycle::PodRecord;

/// In a pod's directory: its PodRecord.
constexpr std::string_view kPodFile = "pod.json";
/// What a damaged one is renamed to.
constexpr std::string_view kDamagedPodFile = "pod.json.damaged";

/// Reads a stored record. Fails if the file cannot be read or is damaged.
template <class Record>
[[nodiscard]] Result<Record> load(const fs::path& path) {
  const Result<std::string> text = read_file(path);
  if (!text) return propagate(text);
  Result<Record> record = decode<Record>(*text);
  if (!record) return invalid("{} is damaged: {}", path.string(), record.error().message);
  return record;
}

}  // namespace berth::agent
