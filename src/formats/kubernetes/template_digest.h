#pragma once

#include <cstddef>
#include <vector>

#include "formats/document/document.h"

namespace berth::kubernetes {

/// A hash of each field of a template of pods, so that two can be compared without keeping their values.
class TemplateDigest {
 public:
  TemplateDigest() = default;
  explicit TemplateDigest(const Value& pod_template);

  /// Whether it says all that `written` does. An API server fills in defaults, so it may say more.
  [[nodiscard]] bool includes(const TemplateDigest& written) const;

 private:
  void add(const Value& value, std::size_t path, bool is_quantity);

  std::vector<std::size_t> fields_;
};

}  // namespace berth::kubernetes
