#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/foreign/diagnostics.h"
#include "formats/hcl/datum.h"
#include "model/time.h"

namespace berth {

using hcl::Datum;

/// Null, false, 0 or empty: the same as left out.
[[nodiscard]] bool is_blank(const Datum& value);
/// The part, at the whole's offset if it has none of its own.
[[nodiscard]] Datum inherit_offset(const Datum& part, const Datum& whole);
/// The items of a list. A lone value counts as a list of one.
[[nodiscard]] Datum::List one_or_more(const Datum& value);

/// A map in a file of an outside format. One that is absent has no keys. A value of the wrong type is reported to the
/// Diagnostics, which must outlive it, and is read as absent.
class Section {
 public:
  /// Messages name a key as `type.key`, or alone in a section that `is_outer`.
  Section(std::string type, Datum body, Diagnostics& diagnostics, bool is_outer = false)
      : type_(std::move(type)), body_(std::move(body)), diagnostics_(&diagnostics), is_outer_(is_outer) {}

  explicit operator bool() const { return body_.is_map(); }
  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] const Datum& body() const { return body_; }
  [[nodiscard]] std::uint32_t offset() const { return body_.offset(); }
  [[nodiscard]] Diagnostics& diagnostics() const { return *diagnostics_; }
  [[nodiscard]] Datum operator[](std::string_view key) const { return body_[key]; }

  [[nodiscard]] Section section(std::string_view key) const;
  /// None if the section is absent.
  [[nodiscard]] const Datum::Map& members() const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> whole(std::string_view key, std::int64_t least = 0) const;
  /// In Go's syntax; a bare number is nanoseconds.
  [[nodiscard]] std::optional<Duration> duration(std::string_view key) const;

  // Each reports the key, or the section where the key is empty, as the function of that name in Diagnostics does.
  void problem(std::string_view key, std::string cause) const;
  void ignored(std::string_view key) const;
  void unsupported(std::string_view key, const std::string& cause) const;
  void warning(std::string_view key, const std::string& text) const;

  /// What `read` makes of the key's value, if it has one. A Fault that it throws is reported as a problem of the key.
  template <class Read>
  auto attempt(std::string_view key, Read read) const -> decltype(read(Datum())) {
    const Datum value = body_[key];
    try {
      if (value) return read(value);
    } catch (const hcl::Fault& fault) {
      if (fault.past_limit) throw;
      problem(key, fault.cause);
    }
    return {};
  }

 private:
  [[nodiscard]] std::string subject(std::string_view key) const;
  /// The offset of the key's value, or of each map if it is a list of them.
  [[nodiscard]] std::vector<std::uint32_t> offsets(std::string_view key) const;

  std::string type_;
  Datum body_;
  Diagnostics* diagnostics_;
  bool is_outer_;
};

}  // namespace berth
