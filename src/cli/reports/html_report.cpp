#include "cli/reports/html_report.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "model/text.h"
#include "server/api/pages.h"

namespace berth::cli {

Result<> write_report_page(const std::string& path, const Json& report) {
  return report_page(report).and_then([&](const std::string& page) -> Result<> {
    if (std::ofstream(path, std::ios::binary) << page << std::flush) return {};
    return fail(ErrorCode::Unavailable, "--html: {} cannot be written: {}", printable(path), std::strerror(errno));
  });
}

}  // namespace berth::cli
