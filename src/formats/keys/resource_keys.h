#pragma once

#include "formats/keys/syntax.h"
#include "model/spec.h"

namespace berth::keys {

/// The syntax of a map of resources: `cpu`, `memory`, `disk` and `network`, and any other key as a count of units.
/// Amounts that are 0 or undeclared are not written.
struct ResourceMap {
  static bool read(Reader& in, const Value& map, Resources& resources);
  /// One member of the map, for a caller whose map has other keys too.
  static void read_member(Reader& in, const Value& map, const Value& member, Resources& resources);
  static Json write(const Resources& resources);
  static Json schema(Definitions& definitions);
};

/// The same for what a pod asks for, in which `gpu` may be a share of one.
struct RequestMap : ResourceMap {
  static bool read(Reader& in, const Value& map, Resources& resources);
};

[[nodiscard]] const KeyTable<Limits>& limit_keys();

struct Size : Parsed<parse_size> {
  /// 0 is not written.
  static Json write(Bytes size) { return size.value > 0 ? Json(spell(size)) : Json(); }
  static Json schema(Definitions& definitions);
};

}  // namespace berth::keys
