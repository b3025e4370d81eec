// The methods of `scratch` and of a Nomad variable. Argument 0 is the receiver.

#include <algorithm>
#include <array>

#include "templates/functions.h"

namespace berth::templates {
namespace {

bool scratch_has(const Call& call) {
  return call.runtime.scratch.contains(call.text(1)) || call.runtime.scratch_maps.contains(call.text(1));
}

template <bool kOverwrites>
Value scratch_set(const Call& call) {
  if (kOverwrites || !scratch_has(call)) {
    put(call.allowance, call.runtime.scratch, call.text(1), call[2]);
    call.runtime.scratch_maps.erase(std::string(call.text(1)));
  }
  return Value(std::string());
}

/// Null if the key holds no map. One that `Set` stored is first copied to where it can be changed.
Map* scratch_map(const Call& call) {
  Runtime& runtime = call.runtime;
  if (const auto stored = runtime.scratch.find(call.text(1)); stored != runtime.scratch.end() && stored->second.map()) {
    Map& copy = runtime.scratch_maps[stored->first];
    for (const auto& [key, value] : *stored->second.map()) put(call.allowance, copy, key, value);
    runtime.scratch.erase(stored);
  }
  const auto found = runtime.scratch_maps.find(call.text(1));
  return found == runtime.scratch_maps.end() ? nullptr : &found->second;
}

template <bool kOverwrites>
Value scratch_map_set(const Call& call) {
  if (!scratch_has(call)) {
    call.allowance.take_bytes(sizeof(Map) + call.text(1).size());
    call.runtime.scratch_maps.emplace(call.text(1), Map());
  }
  Map* map = scratch_map(call);
  if (map == nullptr) call.fail("the key holds something other than a map");
  if (kOverwrites || !map->contains(call.text(2))) put(call.allowance, *map, call.text(2), call[3]);
  return Value(std::string());
}

Value scratch_get(const Call& call) {
  const Runtime& runtime = call.runtime;
  if (const auto found = runtime.scratch.find(call.text(1)); found != runtime.scratch.end()) return found->second;
  const Map* map = scratch_map(call);
  if (map == nullptr) return {};
  Object copy;
  for (const auto& [key, value] : *map) put(call.allowance, copy.entries, key, value);
  return Value(std::move(copy)).secret_if(runtime.has_seen_secret);
}

Value scratch_map_values(const Call& call) {
  List values;
  if (const Map* map = scratch_map(call))
    for (const auto& entry : *map) append(call.allowance, values, entry.second);
  return Value(std::move(values)).secret_if(call.runtime.has_seen_secret);
}

enum class ItemPart { Key, Text, Both };

template <ItemPart kPart>
Value variable_items(const Call& call) {
  List parts;
  for (const auto& [name, item] : call.map(0)) {
    const Value key = make_text(call.allowance, name);
    const Value& text = item.object()->label;
    if (kPart == ItemPart::Both)
      append(call.allowance, parts, make_record(call.allowance, {{"K", key}, {"V", text}}));
    else
      append(call.allowance, parts, kPart == ItemPart::Key ? key : text);
  }
  return Value(std::move(parts));
}

Value variable_items_map(const Call& call) {
  Object plain;
  for (const auto& [name, item] : call.map(0)) put(call.allowance, plain.entries, name, item.object()->label);
  return Value(std::move(plain));
}

Value variable_parent(const Call& call) {
  return make_record(
      call.allowance,
      {{"Namespace", make_text(call.allowance, "default")}, {"Path", call[0].object()->label}, {"Items", call[0]}});
}

constexpr std::array<Function, 7> kScratchMethods{{
    {"Key", 1, 1, [](const Call& c) { return Value(scratch_has(c)); }},
    {"Get", 1, 1, scratch_get},
    {"Set", 2, 2, scratch_set<true>},
    {"SetX", 2, 2, scratch_set<false>},
    {"MapSet", 3, 3, scratch_map_set<true>},
    {"MapSetX", 3, 3, scratch_map_set<false>},
    {"MapValues", 1, 1, scratch_map_values},
}};

constexpr std::array<Function, 6> kVariableMethods{{
    {"Keys", 0, 0, variable_items<ItemPart::Key>},
    {"Values", 0, 0, variable_items<ItemPart::Text>},
    {"Tuples", 0, 0, variable_items<ItemPart::Both>},
    {"ItemsMap", 0, 0, variable_items_map},
    {"Metadata", 0, 0, [](const Call& c) { return variable_metadata(c.allowance, c[0].object()->label); }},
    {"Parent", 0, 0, variable_parent},
}};

}  // namespace

const Function* find_method(const Value& receiver, std::string_view name) {
  std::span<const Function> methods;
  if (receiver.object() == nullptr) return nullptr;
  if (receiver.object()->kind == Object::Kind::Scratch) methods = kScratchMethods;
  if (receiver.object()->kind == Object::Kind::NomadVariable) methods = kVariableMethods;
  const auto found = std::ranges::find(methods, name, &Function::name);
  return found == methods.end() ? nullptr : &*found;
}

Value variable_metadata(Allowance& allowance, const Value& path) {
  const Value zero(std::int64_t{0});
  return make_record(allowance,
                     {{"Namespace", make_text(allowance, "default")},
                      {"Path", path},
                      {"CreateIndex", zero},
                      {"ModifyIndex", zero},
                      {"CreateTime", zero},
                      {"ModifyTime", zero}},
                     path);
}

}  // namespace berth::templates
