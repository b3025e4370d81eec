#pragma once

#include "formats/kubernetes/fields.h"

// `ephemeral-storage` becomes `disk`, `nvidia.com/gpu` becomes `gpu`, and huge pages are counted in pages.
namespace berth::kubernetes {

/// A map such as `allocatable` or `limits`. A node's `pods` is left out.
[[nodiscard]] Resources resources_of(Reader& in, const Value& map);
[[nodiscard]] std::int64_t pod_slots_of(Reader& in, const Value& allocatable);
/// What one container asks for. A limit stands for a request that is missing.
[[nodiscard]] Resources request_of_container(Reader& in, const Value& container);
/// What the scheduler reserves for a pod, given its `spec`.
[[nodiscard]] Resources request_of_pod(Reader& in, const Value& spec);
/// Whether it is an init container that goes on running beside the others.
[[nodiscard]] bool is_sidecar(const Value& init_container);

}  // namespace berth::kubernetes
