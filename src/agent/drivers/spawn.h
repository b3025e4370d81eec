#pragma once

#include "os/argv.h"
#include "os/descriptor.h"

// The names by which tests/store/etcd_process.h uses these two helpers.
namespace berth::agent {

using berth::Descriptor;
using berth::pointers_to;

}  // namespace berth::agent
