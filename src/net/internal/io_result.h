#pragma once

#include <boost/system/error_code.hpp>

#include <cstddef>

namespace berth::net {

/// The result of one attempt to read or write a non-blocking socket.
struct IoResult {
  enum class Wait { None, ToRead, ToWrite };

  std::size_t bytes = 0;
  /// Anything but `None` means to try the same again once the socket is ready.
  Wait wait = Wait::None;
  boost::system::error_code failure;
};

}  // namespace berth::net
