#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "net/http.h"

namespace berth::etcd {

/// Where etcd is, and where in it the cluster is kept.
struct Settings {
  std::vector<net::Address> members;
  /// The prefix of every key. It starts and ends with a slash.
  std::string prefix = "/berth/";

  /// `etcd://HOST:PORT,HOST:PORT/PREFIX`. It is TLS under `etcds://`, or where `trust` names any file.
  [[nodiscard]] static Result<Settings> parse(std::string_view url, const net::Trust& trust);
};

}  // namespace berth::etcd
