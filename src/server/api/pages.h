#pragma once

#include <optional>
#include <string>

#include "formats/json.h"
#include "model/result.h"
#include "net/http.h"

// The two pages that carry the dashboard's script: the one that a server serves, and a report that stands alone.
namespace berth {

/// The answer, if the request is for one of the dashboard's files. They hold nothing of a cluster, so need no token.
[[nodiscard]] std::optional<net::Response> dashboard_file(const net::Request& request);

/// A page that holds the script, the style and the report's data, and may load nothing else.
[[nodiscard]] Result<std::string> report_page(const Json& report);

}  // namespace berth
