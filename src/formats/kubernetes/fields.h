#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/document/reader.h"
#include "formats/foreign/fates.h"
#include "model/node.h"

// Reading the fields that many kinds of object have.
namespace berth::kubernetes {

/// What Berth leaves out of an object, or treats otherwise. Objects with the same remark share one warning.
using Remarks = std::set<std::string>;

/// The attribute of a test of a node's name, which no label of Kubernetes can be called.
constexpr const char* kNameField = "${name}";
constexpr const char* kHostname = "kubernetes.io/hostname";
constexpr const char* kZone = "topology.kubernetes.io/zone";

[[nodiscard]] std::string text_of(Reader& in, const Value& value);
[[nodiscard]] bool is_true(Reader& in, const Value& value);
[[nodiscard]] std::optional<int> whole_of(Reader& in, const Value& value, int least, int most);
/// A label's value. See kEmptyLabel.
[[nodiscard]] std::string label_value(Reader& in, const Value& value);
[[nodiscard]] Labels labels_of(Reader& in, const Value& map);
/// Remarks on each key of the map that is not among the words of `known`, which has a space at either end.
void note_unknown(Reader& in, const Value& map, std::string_view known, Remarks& remarks);
/// All the keys in alphabetical order, as `note_unknown` takes them.
[[nodiscard]] std::string known_words(const Fates& fates);

/// A test that nothing passes.
[[nodiscard]] Condition never();
/// The tests of a label selector. One that is absent selects nothing, and one that is empty selects all.
[[nodiscard]] std::vector<Condition> selector_of(Reader& in, const Value& selector);
/// The tests of one of `nodeSelectorTerms`, and the alternatives of all of them.
[[nodiscard]] std::vector<Condition> node_term_of(Reader& in, const Value& term);
[[nodiscard]] Alternatives node_terms_of(Reader& in, const Value& node_selector);

/// A number of pods, or a percent of them.
struct Portion {
  int number = 0;
  bool is_percent = false;

  [[nodiscard]] int rounded_up(int whole) const;
  [[nodiscard]] int rounded_down(int whole) const;
};
[[nodiscard]] std::optional<Portion> portion_of(Reader& in, const Value& value);

}  // namespace berth::kubernetes
