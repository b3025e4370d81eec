#pragma once

#include <boost/system/error_code.hpp>

#include <cstddef>

namespace berth::net {

/// What came of one try at a socket that never blocks.
struct Progress {
  enum class Wait { None, ToRead, ToWrite };

  std::size_t bytes = 0;
  /// Anything but `None` means to try the same again once the socket is ready.
  Wait wait = Wait::None;
  boost::system::error_code failure;
};

}  // namespace berth::net
