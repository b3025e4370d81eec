#include "agent/logs/rotating_log.h"

#include <fcntl.h>

#include <algorithm>

namespace berth::agent {

RotatingLog::RotatingLog(fs::path path, std::size_t file_limit) : path_(std::move(path)), file_limit_(file_limit) {
  open();
}

void RotatingLog::append(std::string_view text) {
  if (size_ > 0 && size_ + text.size() > file_limit_) {
    std::error_code ignored;
    fs::rename(path_, path_.string() + ".1", ignored);
    open();
  }
  if (!file_) open();
  if (write_all(file_, text)) size_ += text.size();
}

void RotatingLog::open() {
  file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  size_ = std::max<off_t>(0, lseek(file_.get(), 0, SEEK_END));
}

}  // namespace berth::agent
