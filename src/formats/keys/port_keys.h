#pragma once

#include "formats/keys/syntax.h"
#include "model/spec.h"

namespace berth::keys {

/// `PORT`, `HOST_PORT:PORT`, `ADDRESS:HOST_PORT:PORT` or `ADDRESS::PORT`. An IPv6 address stands in brackets.
/// `/tcp`, `/udp` or `/both` may follow.
[[nodiscard]] Result<Port> parse_port(std::string_view text);

struct PortMapping {
  /// Takes the text that `parse_port` does, or a map.
  static bool read(Reader& in, const Value& value, Port& port);
  static Json write(const Port& port);
  static Json schema(Definitions& definitions);
};

/// Reads a deployment's `ports`, after its `image`.
void read_ports(Reader& in, const Value& deployment, const Value& list, Spec& spec);

}  // namespace berth::keys
