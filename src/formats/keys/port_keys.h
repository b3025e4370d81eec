#pragma once

#include "formats/keys/syntax.h"
#include "model/spec.h"

namespace berth::keys {

/// `PORT`, `HOST_PORT:PORT`, `ADDRESS:HOST_PORT:PORT` or `ADDRESS::PORT`. An IPv6 address stands in brackets.
[[nodiscard]] Result<Port> parse_port(std::string_view text);

struct PortMapping : Parsed<parse_port> {
  static Json write(const Port& port);
  static Json schema(Definitions& definitions);
};

/// Reads a deployment's `ports`, after its `image`.
void read_ports(Reader& in, const Value& deployment, const Value& list, Spec& spec);

}  // namespace berth::keys
