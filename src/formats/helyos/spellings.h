#pragma once

#include <string>
#include <vector>

#include "formats/keys/key_table.h"
#include "model/spec.h"

// Helyos is another orchestrator, whose spec files Berth reads unchanged. They differ from Berth's in three ways: the
// name is under `deployment`, a `network` block asks for a public route, and a health check may have no port to check.
// One file may mix both spellings, so every deployment is read through this folder.
namespace berth::helyos {

/// Berth's keys of a deployment, with Helyos's spellings translated onto them.
[[nodiscard]] const keys::KeyTable<Spec>& deployment_keys();

/// For a spec that those keys have read: makes a route of its `network` block, and warns of what is not used.
void read_extras(Reader& in, const Value& deployment, Spec& spec, std::vector<std::string>& warnings);

}  // namespace berth::helyos
