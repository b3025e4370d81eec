#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/hcl/datum.h"
#include "formats/nomad/diagnostics.h"
#include "model/time.h"

namespace berth::nomad {

using hcl::Datum;

/// Null, false, 0 or empty: the same as left out, which is how Nomad's JSON form writes most keys.
[[nodiscard]] bool is_blank(const Datum& value);

/// An evaluated block of a job, whether it was written as a block, as a map or as JSON. One that is absent has no keys.
/// A value of the wrong type is reported to the Diagnostics, which must outlive it, and is read as absent.
class Stanza {
 public:
  Stanza(std::string_view type, Datum body, Diagnostics& diagnostics)
      : type_(type), body_(std::move(body)), diagnostics_(&diagnostics) {}

  explicit operator bool() const { return body_.is_map(); }
  [[nodiscard]] std::string_view type() const { return type_; }
  [[nodiscard]] const Datum& body() const { return body_; }
  [[nodiscard]] std::uint32_t offset() const { return body_.offset(); }
  [[nodiscard]] Diagnostics& diagnostics() const { return *diagnostics_; }
  [[nodiscard]] std::string label() const;
  [[nodiscard]] Datum operator[](std::string_view key) const { return body_[key]; }

  /// The key must outlive the result.
  [[nodiscard]] std::vector<Stanza> blocks(std::string_view key) const;
  /// For a block that may be given once.
  [[nodiscard]] Stanza block(std::string_view key) const;
  /// This block, with the other's values for the keys that it does not set.
  [[nodiscard]] Stanza inheriting(const Stanza& other) const;

  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> whole(std::string_view key, std::int64_t least = 0) const;
  /// In Go's syntax; a bare number is nanoseconds.
  [[nodiscard]] std::optional<Duration> duration(std::string_view key) const;
  /// The keys and texts of blocks such as `env`.
  [[nodiscard]] Datum::Map pairs(std::string_view key) const;

  // Each reports the key, or the block where the key is empty, as the function of that name in Diagnostics does.
  void problem(std::string_view key, std::string cause) const;
  void ignored(std::string_view key) const;
  void unsupported(std::string_view key, const std::string& cause) const;

 private:
  [[nodiscard]] std::string subject(std::string_view key) const;
  /// The offset of the key's value, or of each block if it holds blocks.
  [[nodiscard]] std::vector<std::uint32_t> offsets(std::string_view key) const;
  template <class Read>
  auto attempt(std::string_view key, Read read) const -> decltype(read(Datum()));

  std::string_view type_;
  Datum body_;
  Diagnostics* diagnostics_;
};

}  // namespace berth::nomad
