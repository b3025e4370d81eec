#pragma once

#include <map>

#include "formats/keys/parse_names.h"
#include "formats/keys/syntax.h"

// The syntaxes of names and variables, which several tables use.
namespace berth::keys {

struct Environment {
  using Variables = std::map<std::string, std::string>;

  static bool read(Reader& in, const Value& map, Variables& env) {
    for (const Value& variable : in.members(map)) {
      if (variable.key.empty() || variable.key.find_first_of(std::string_view("=\0", 2)) != std::string_view::npos)
        in.problem(variable, "is not a variable's name");
      // A null keeps its text, so that `X: null` sets X to "null".
      std::string& text = env[std::string(variable.key)] = variable.text;
      in.read(variable, text);
    }
    return map.is_map();
  }
  static Json write(const Variables& env) { return env; }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(R"({
      "type": "object", "additionalProperties": {"type": ["string", "number", "boolean", "null"]},
      "propertyNames": {"pattern": "^[^=]+$"}
    })");
  }
};

struct VariableName : Parsed<parse_variable_name> {
  static Json schema(Definitions& definitions) {
    return definitions.add("variable",
                           {{"type", "string"}, {"pattern", "^[A-Za-z_][A-Za-z0-9_-]*$"}, {"maxLength", 253}});
  }
};

struct DnsName : Parsed<parse_dns_name> {
  static Json schema(Definitions& definitions) {
    return definitions.add("dnsName", json_literal(R"({
      "type": ["string", "integer"], "minimum": 0, "pattern": "^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$"
    })"));
  }
};

}  // namespace berth::keys
