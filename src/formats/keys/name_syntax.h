#pragma once

#include <map>

#include "formats/keys/parse_names.h"
#include "formats/keys/syntax.h"
#include "model/text.h"

// The syntaxes of names, paths, commands and variables, which several tables use.
namespace berth::keys {

/// A list of words, or a string for the shell.
struct Command : ListOf<Text> {
  static bool read(Reader& in, const Value& value, std::vector<std::string>& command) {
    if (value.is_scalar()) command = {"/bin/sh", "-c"};
    ListOf::read(in, value, command);
    if (command.empty() || command.front().empty() || (value.is_scalar() && trim(value.text).empty()))
      in.problem(value, "cannot be empty");
    return true;
  }
  static Json schema(Definitions& definitions) {
    Json command = json_literal(R"({
      "anyOf": [{"type": "array", "minItems": 1}, {"type": ["string", "boolean"], "pattern": "\\S"}],
      "examples": [["./server", "--fast"]]
    })");
    command["anyOf"][0]["items"] = Text::schema(definitions);
    return definitions.add("command", std::move(command));
  }
};

template <auto Parse>
struct Word : Parsed<Parse> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"minLength", 1}}; }
};

struct AbsolutePath : Parsed<parse_absolute_path> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"pattern", "^/"}}; }
};

struct Directory : Parsed<parse_directory> {
  static Json schema(Definitions& definitions) {
    return definitions.add(
        "directory",
        json_literal(R"json({"type": "string", "pattern": "^[^/]", "not": {"pattern": "(^|/)\\.\\.(/|$)"}})json"));
  }
};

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

/// HTTP headers, by name.
struct HeaderMap : Environment {
  static bool read(Reader& in, const Value& map, Variables& headers) {
    Environment::read(in, map, headers);
    for (const Value& header : map.children()) {
      if (!is_header(header.key, header.text)) in.problem(header, "is not an HTTP header");
    }
    return map.is_map();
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
