#include "agent/drivers/container/pulled_images.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/records.h"
#include "model/text.h"

namespace berth::agent {
namespace {

constexpr Duration kDiskCheckInterval = 5s;

}  // namespace

PulledImages::PulledImages(const Engine& engine, fs::path file, std::function<bool(const std::string&)> has_pod_of)
    : engine_(engine),
      file_(std::move(file)),
      has_pod_of_(std::move(has_pod_of)),
      list_(load<PulledImageList>(file_).value_or(PulledImageList())),
      timer_(engine.loop()) {
  check_after(kDiskCheckInterval);
}

void PulledImages::note_pull(const std::string& name, const std::string& id, bool was_there) {
  const bool was_listed = std::erase_if(list_.images, [&](const PulledImage& image) { return image.id == id; }) > 0;
  for (PulledImage& image : list_.images) {
    if (image.name == name) image.name.clear();
  }
  if (was_listed || !was_there) list_.images.push_back({id, name});
  save();
}

void PulledImages::check_after(Duration pause) {
  timer_.set(pause, [this] { check(); });
}

void PulledImages::check() {
  if (list_.images.empty() || !engine_.answers()) return check_after(kDiskCheckInterval);
  if (!engine_root_) {
    call_ = engine_.ask({.path = {"info"}}, [this](const Reply& reply) {
      if (reply && reply->status == 200) engine_root_ = api::root_directory_in(reply->body);
      check_after(kDiskCheckInterval);
    });
    return;
  }
  const auto unused = std::ranges::find_if(list_.images, [&](const PulledImage& image) {
    return !refused_.contains(image.id) && (image.name.empty() || !has_pod_of_(image.name));
  });
  if (unused != list_.images.end() && disk_is_short()) return remove(*unused);
  refused_.clear();
  check_after(kDiskCheckInterval);
}

void PulledImages::remove(const PulledImage& image) {
  call_ = engine_.ask({.method = "DELETE", .path = {"images", image.id}}, [this, image](const Reply& reply) {
    const int status = reply ? reply->status : 0;
    if (status == 200)
      spdlog::info("removed the unused image {}, as the disk is short",
                   printable(image.name.empty() ? image.id : image.name));
    if (status == 200 || status == 404) {
      std::erase_if(list_.images, [&](const PulledImage& other) { return other.id == image.id; });
      save();
    } else {
      refused_.insert(image.id);
    }
    check_after({});
  });
}

bool PulledImages::disk_is_short() const {
  std::error_code failure;
  const fs::space_info space = fs::space(*engine_root_, failure);
  // As `df` counts, without the blocks that are kept for root.
  const std::uintmax_t used = space.capacity - space.free;
  return !failure && used * 100 > (used + space.available) * engine_.options().image_disk_limit;
}

void PulledImages::save() const {
  if (const Result<> saved = replace_file(file_, encode(list_)); !saved) spdlog::warn("{}", saved.error().message);
}

}  // namespace berth::agent
