#pragma once

#include <map>
#include <string>

namespace berth::agent {

/// Fills in the `${...}` of a pod that asks for it: its variables, and the labels and address of its node.
class Expansion {
 public:
  using Texts = std::map<std::string, std::string>;

  /// A name is looked for in this order. Only the values of `written`, the deployment's own `env`, are filled in turn.
  Expansion(const Texts& given, const Texts& written, const Texts& defaults, const Texts& node)
      : given_(given), written_(written), defaults_(defaults), node_(node) {}

  /// `own_name` is the variable whose value this is, which there means what it would be without it.
  [[nodiscard]] std::string fill(const std::string& text, const std::string& own_name = "", int depth = 0);

 private:
  const Texts& given_;
  const Texts& written_;
  const Texts& defaults_;
  const Texts& node_;
  std::size_t added_ = 0;
};

}  // namespace berth::agent
