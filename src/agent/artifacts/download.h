#pragma once

#include <functional>

#include "agent/artifacts/fetch_control.h"
#include "agent/artifacts/web_url.h"

namespace berth::agent {

using DownloadSink = std::function<Result<>(std::string_view piece)>;

/// Gives the body at the URL to `sink` as it arrives, following redirects. It blocks.
[[nodiscard]] Result<> download(WebUrl url, const net::Headers& given, FetchControl& control, const DownloadSink& sink);

}  // namespace berth::agent
