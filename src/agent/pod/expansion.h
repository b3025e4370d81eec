#pragma once

#include <map>
#include <string>

namespace berth::agent {

/// Fills in the `${...}` references of a pod with `expand`: its variables, and the labels and address of its node. A
/// reference that is not known stays as it is.
class Expansion {
 public:
  using Texts = std::map<std::string, std::string>;

  /// A name is looked up in this order: the variables that Berth sets, the deployment's `env`, the defaults, and the
  /// node. References inside the values of `written` are filled in too. The maps must outlive this object.
  Expansion(const Texts& given, const Texts& written, const Texts& defaults, const Texts& node)
      : given_(given), written_(written), defaults_(defaults), node_(node) {}

  /// If the text is a variable's value, `own_name` is that variable. A reference to it then means its default, as in
  /// `PATH: ${PATH}:/opt`.
  [[nodiscard]] std::string fill(const std::string& text, const std::string& own_name = "", int depth = 0);

 private:
  const Texts& given_;
  const Texts& written_;
  const Texts& defaults_;
  const Texts& node_;
  std::size_t added_ = 0;
};

}  // namespace berth::agent
