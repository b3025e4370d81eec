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
  const bool was_listed = std::ranges::count(list_.images, id, &PulledImage::id) > 0;
  std::erase(list_.images, PulledImage{id, name});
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
    return !refused_.contains(image.handle()) && (image.name.empty() || !has_pod_of_(image.name));
  });
  if (unused != list_.images.end() && disk_is_short()) return inspect(*unused);
  refused_.clear();
  check_after(kDiskCheckInterval);
}

void PulledImages::inspect(const PulledImage& image) {
  call_ = engine_.ask({.path = {"images", image.handle(), "json"}}, [this, image](const Reply& reply) {
    if (!reply || (reply->status != 200 && reply->status != 404)) return conclude(image, /*is_gone=*/false);
    const bool is_same = api::id_in(reply->body) == image.id;
    if (is_same && (!image.name.empty() || !api::has_tags(reply->body))) return remove(image);
    // Someone has moved its name, or has given it a tag of their own.
    if (!image.name.empty()) list_.images.push_back({image.id, ""});
    conclude(image, /*is_gone=*/true);
  });
}

void PulledImages::remove(const PulledImage& image) {
  call_ = engine_.ask({.method = "DELETE", .path = {"images", image.handle()}}, [this, image](const Reply& reply) {
    const bool removed = reply && reply->status == 200;
    if (removed) spdlog::info("removed the unused image {}, as the disk is short", printable(image.handle()));
    conclude(image, removed);
  });
}

void PulledImages::conclude(const PulledImage& image, bool is_gone) {
  if (is_gone) {
    std::erase(list_.images, image);
    save();
  } else {
    refused_.insert(image.handle());
  }
  check_after({});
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
