#include "formats/kubernetes/template_digest.h"

#include <boost/container_hash/hash.hpp>

#include <algorithm>

#include "formats/kubernetes/quantity.h"

namespace berth::kubernetes {
namespace {

template <class Part>
std::size_t extended(std::size_t hash, const Part& part) {
  boost::hash_combine(hash, std::hash<Part>()(part));
  return hash;
}

}  // namespace

TemplateDigest::TemplateDigest(const Value& pod_template) {
  add(pod_template, 0, false);
  std::ranges::sort(fields_);
  fields_.shrink_to_fit();
}

bool TemplateDigest::includes(const TemplateDigest& written) const {
  return std::ranges::includes(fields_, written.fields_);
}

// A server leaves out what is empty, false or 0, writes quantities in its own way, and writes modes in decimal.
void TemplateDigest::add(const Value& value, std::size_t path, bool is_quantity) {
  if (value.is_map()) {
    for (const Value& member : value.children()) {
      if (member.key == "mode" || member.key == "defaultMode") continue;
      add(member, extended(path, member.key), is_quantity || member.key == "resources" || member.key == "sizeLimit");
    }
  } else if (value.is_list()) {
    std::size_t position = 0;
    for (const Value& item : value.children()) add(item, extended(path, position++), is_quantity);
    if (position > 0) fields_.push_back(extended(path, position));
  } else if (value && !value.text.empty() && value.text != "false" && value.text != "0") {
    const Result<std::int64_t> amount = is_quantity ? parse_thousandths(value.text) : Result<std::int64_t>(0);
    fields_.push_back(is_quantity && amount ? extended(path, *amount) : extended(path, value.text));
  }
}

}  // namespace berth::kubernetes
